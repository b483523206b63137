package dev.footfall.format.avro;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.value.ValueJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads and writes the part of a record that one Avro schema describes. */
final class AvroBody {
  private final Schema schema;
  private final String name;
  private final AvroTreeReader reader = new AvroTreeReader();
  private final AvroDatums datums;
  private final Map<String, Optional<String>> defaults = new HashMap<>();
  private @Nullable BinaryDecoder reused;

  /** Takes a name for the schema that can stand in a sentence. */
  AvroBody(Schema schema, String name, ZoneId zone) {
    this.schema = schema;
    this.name = name;
    datums = new AvroDatums(zone);
    reader.setSchema(schema);
  }

  /** Reads from an offset to the end. Bytes that are left over mean that the schema is wrong. */
  Map<String, @Nullable Object> read(byte[] value, int start) {
    return AvroTreeReader.fields(readValue(value, start));
  }

  /** Like {@link #read}, but the value need not be a record. */
  @Nullable Object readValue(byte[] value, int start) {
    BinaryDecoder in =
        DecoderFactory.get().binaryDecoder(value, start, value.length - start, reused);
    reused = in;
    try {
      Object tree = reader.readValue(in);
      if (!in.isEnd()) {
        throw new IOException(in.inputStream().available() + " bytes are left over");
      }
      return tree;
    } catch (IOException | AvroRuntimeException | UnsupportedOperationException e) {
      throw explain(e);
    }
  }

  /** Reads Avro's JSON encoding. Avro's parser would not notice a second value, or deep nesting. */
  Map<String, @Nullable Object> readJson(byte[] value) {
    try (JsonParser json = ValueJson.JSON.createParser(value)) {
      json.nextToken();
      json.skipChildren();
      if (json.nextToken() != null) {
        throw new IOException("more follows the JSON value");
      }
      return reader.read(
          null, DecoderFactory.get().jsonDecoder(schema, new ByteArrayInputStream(value)));
    } catch (IOException | AvroRuntimeException e) {
      throw explain(e);
    }
  }

  @Nullable String unset(String path) {
    return defaults
        .computeIfAbsent(path, it -> Optional.ofNullable(AvroTypes.defaultAt(schema, it)))
        .orElse(null);
  }

  /** A schema that is no record's, as a key's may be, takes the value of the only field. */
  byte[] write(byte[] prefix, Map<String, @Nullable Object> fields, boolean json) {
    boolean bare =
        fields.size() == 1
            && AvroSchemas.branches(schema).stream()
                .noneMatch(it -> it.getType() == Schema.Type.RECORD);
    Object tree = bare ? fields.values().iterator().next() : fields;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(prefix);
    try {
      Encoder out =
          json
              ? EncoderFactory.get().jsonEncoder(schema, bytes)
              : EncoderFactory.get().directBinaryEncoder(bytes, null);
      new GenericDatumWriter<Object>(schema).write(datums.of(schema, tree), out);
      out.flush();
    } catch (IOException | AvroRuntimeException e) {
      throw new BadRecord(Reason.WRONG_TYPE, String.valueOf(e.getMessage()));
    }
    return bytes.toByteArray();
  }

  private BadRecord explain(Exception failure) {
    return new BadRecord(
        Reason.MALFORMED,
        failure instanceof EOFException || failure instanceof JsonEOFException
            ? "the Avro record is cut short, or was not written with " + name
            : "the Avro record does not fit " + name + ": " + failure.getMessage());
  }
}
