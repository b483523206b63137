package dev.footfall.scoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Implements just enough of the Protocol Buffers encoding to inspect an ONNX file and edit it. */
final class ProtoMessage {
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int DELIMITED = 2;
  private static final int FIXED_32 = 5;

  /** One occurrence of a field: the offsets of its tag, of its value, and of what follows. */
  private record Field(int start, int value, int end) {}

  private final ByteBuffer bytes;

  ProtoMessage(byte[] bytes) {
    this(ByteBuffer.wrap(bytes));
  }

  private ProtoMessage(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /** Encodes a string or message field whose content is the concatenation of the parts. */
  static byte[] field(int number, byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeVarint((number << 3) | DELIMITED, out);
    writeVarint(Stream.of(parts).mapToInt(part -> part.length).sum(), out);
    Stream.of(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  static byte[] field(int number, String text) {
    return field(number, text.getBytes(UTF_8));
  }

  static byte[] field(int number, long value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeVarint((number << 3) | VARINT, out);
    writeVarint(value, out);
    return out.toByteArray();
  }

  Stream<ProtoMessage> messages(int field) {
    return values(field).map(ProtoMessage::new);
  }

  Stream<String> texts(int field) {
    return values(field).map(value -> UTF_8.decode(value).toString());
  }

  /** Returns the first value of a string field, or an empty string if the field is absent. */
  String text(int field) {
    return texts(field).findFirst().orElse("");
  }

  /** Returns the values of a repeated integer field, packed or not. */
  LongStream integers(int field) {
    LongStream.Builder integers = LongStream.builder();
    for (ByteBuffer value : values(field).toList()) {
      while (value.hasRemaining()) {
        integers.add(readVarint(value));
      }
    }
    return integers.build();
  }

  /** Returns a copy in which each message of a field has given way to any number of others. */
  ProtoMessage replacing(int number, Function<ProtoMessage, Stream<ProtoMessage>> replacements) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.remaining());
    int copied = 0;
    for (Field field : fields(number)) {
      out.write(bytes.array(), bytes.arrayOffset() + copied, field.start() - copied);
      replacements
          .apply(new ProtoMessage(value(field)))
          .forEach(message -> out.writeBytes(field(number, message.toArray())));
      copied = field.end();
    }
    out.write(bytes.array(), bytes.arrayOffset() + copied, bytes.limit() - copied);
    return new ProtoMessage(out.toByteArray());
  }

  /** Returns a copy without those messages of a field whose own {@code key} field has the text. */
  ProtoMessage without(int field, int key, String text) {
    return replacing(field, message -> Stream.of(message).filter(it -> !it.text(key).equals(text)));
  }

  /** Returns a copy with an encoded field at its end. */
  ProtoMessage plus(byte[] field) {
    ByteBuffer joined = ByteBuffer.allocate(bytes.remaining() + field.length);
    return new ProtoMessage(joined.put(bytes.duplicate()).put(field).flip());
  }

  byte[] toArray() {
    byte[] copy = new byte[bytes.remaining()];
    bytes.duplicate().get(copy);
    return copy;
  }

  private Stream<ByteBuffer> values(int number) {
    return fields(number).stream().map(this::value);
  }

  private ByteBuffer value(Field field) {
    return bytes.slice(field.value(), field.end() - field.value());
  }

  /** Throws IllegalArgumentException if the bytes are not a message. */
  private List<Field> fields(int number) {
    List<Field> fields = new ArrayList<>();
    ByteBuffer in = bytes.duplicate();
    while (in.hasRemaining()) {
      int start = in.position();
      long tag = readVarint(in);
      long length =
          switch ((int) (tag & 7)) {
            case VARINT -> varintLength(in);
            case FIXED_64 -> Long.BYTES;
            case DELIMITED -> readVarint(in);
            case FIXED_32 -> Integer.BYTES;
            default -> throw malformed();
          };
      if (length < 0 || length > in.remaining()) {
        throw malformed();
      }
      int end = in.position() + (int) length;
      if ((tag >>> 3) == number) {
        fields.add(new Field(start, in.position(), end));
      }
      in.position(end);
    }
    return fields;
  }

  private static int varintLength(ByteBuffer in) {
    for (int at = in.position(); at < in.limit(); at++) {
      if (in.get(at) >= 0) {
        return at - in.position() + 1;
      }
    }
    throw malformed();
  }

  private static long readVarint(ByteBuffer in) {
    long value = 0;
    int length = varintLength(in);
    for (int i = 0; i < length; i++) {
      value |= (in.get() & 0x7FL) << (7 * i);
    }
    return value;
  }

  private static void writeVarint(long value, ByteArrayOutputStream out) {
    long rest = value;
    for (; rest > 0x7F; rest >>>= 7) {
      out.write((int) (rest & 0x7F) | 0x80);
    }
    out.write((int) rest);
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException("it is corrupt; export it again");
  }
}
