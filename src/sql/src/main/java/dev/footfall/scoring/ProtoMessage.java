package dev.footfall.scoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Implements just enough of the Protocol Buffers encoding to inspect an ONNX file and append to it.
 */
final class ProtoMessage {
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int DELIMITED = 2;
  private static final int FIXED_32 = 5;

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

  /** Whether a repeated integer field, packed or not, has any value other than zero. */
  boolean hasNonZero(int field) {
    return values(field)
        .anyMatch(value -> IntStream.range(0, value.limit()).anyMatch(i -> value.get(i) != 0));
  }

  /** Throws IllegalArgumentException if the bytes are not a message. */
  private Stream<ByteBuffer> values(int field) {
    Stream.Builder<ByteBuffer> values = Stream.builder();
    ByteBuffer in = bytes.duplicate();
    while (in.hasRemaining()) {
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
      if ((tag >>> 3) == field) {
        values.add(in.slice(in.position(), (int) length));
      }
      in.position(in.position() + (int) length);
    }
    return values.build();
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

  private static void writeVarint(int value, ByteArrayOutputStream out) {
    int rest = value;
    for (; rest > 0x7F; rest >>>= 7) {
      out.write((rest & 0x7F) | 0x80);
    }
    out.write(rest);
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException("it is not a Protocol Buffers message");
  }
}
