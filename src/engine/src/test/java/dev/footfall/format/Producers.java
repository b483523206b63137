package dev.footfall.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FileDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.apache.hbase.thirdparty.com.google.protobuf.StructProto;
import org.apache.hbase.thirdparty.com.google.protobuf.TextFormat;
import org.apache.hbase.thirdparty.com.google.protobuf.TimestampProto;
import org.apache.hbase.thirdparty.com.google.protobuf.WrappersProto;

/**
 * Writes records with Avro's and Protobuf's own libraries, from the text notations of those
 * libraries. Single quotes stand for double quotes.
 */
public final class Producers {
  /** The Avro fields that every event has. */
  public static final String EVENT_FIELDS =
      "{'name':'user_id','type':'string'},{'name':'event_type','type':'string'},"
          + "{'name':'event_time','type':{'type':'long','logicalType':'timestamp-millis'}}";

  /** Values for the {@link #EVENT_FIELDS}. */
  public static final String EVENT =
      "'user_id':'ann','event_type':'buy','event_time':1710000000000";

  private static final List<FileDescriptor> IMPORTS =
      List.of(
          TimestampProto.getDescriptor(),
          WrappersProto.getDescriptor(),
          StructProto.getDescriptor());

  private Producers() {}

  /** Returns the schema of a record with these fields. */
  public static String schema(String... fields) {
    return ("{'type':'record','name':'Event','fields':[" + String.join(",", fields) + "]}")
        .replace('\'', '"');
  }

  public static String field(String name, String type) {
    return "{'name':'%s','type':%s}".formatted(name, type);
  }

  public static Object datum(Schema schema, String fields) throws IOException {
    String json = "{" + fields.replace('\'', '"') + "}";
    return new GenericDatumReader<>(schema)
        .read(null, DecoderFactory.get().jsonDecoder(schema, json));
  }

  public static byte[] avro(String schema, String fields) throws IOException {
    Schema parsed = new Schema.Parser().parse(schema);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new GenericDatumWriter<>(parsed)
        .write(datum(parsed, fields), EncoderFactory.get().directBinaryEncoder(out, null));
    return out.toByteArray();
  }

  /** Returns what Avro's generic reader makes of a record, as JSON with single quotes. */
  public static String readAvro(String schema, byte[] value, int start) throws IOException {
    return new GenericDatumReader<>(new Schema.Parser().parse(schema))
        .read(null, DecoderFactory.get().binaryDecoder(value, start, value.length - start, null))
        .toString()
        .replace('"', '\'');
  }

  /** Puts a schema id before a value, as Confluent's serializers do. */
  public static byte[] framed(int id, byte[] value) {
    return ByteBuffer.allocate(5 + value.length).put((byte) 0).putInt(id).put(value).array();
  }

  /** Writes a container file with a block for each row. */
  public static Path avroFile(Path file, String codec, String schema, String... rows)
      throws IOException {
    Schema parsed = new Schema.Parser().parse(schema);
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(parsed))) {
      out.setCodec(CodecFactory.fromString(codec)).create(parsed, file.toFile());
      for (String row : rows) {
        out.append(datum(parsed, row));
        out.sync();
      }
    }
    return file;
  }

  /** Builds the first message of a file in the package shop, from its descriptor's text. */
  public static Descriptor messageType(String descriptor) throws Exception {
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder().setName("shop.proto").setPackage("shop");
    TextFormat.merge(descriptor, file);
    IMPORTS.forEach(imported -> file.addDependency(imported.getName()));
    return FileDescriptor.buildFrom(file.build(), IMPORTS.toArray(FileDescriptor[]::new))
        .getMessageTypes()
        .get(0);
  }

  /** Writes a descriptor file as protoc does, and returns the table options that name it. */
  public static Map<String, String> protobufOptions(Path folder, Descriptor type)
      throws IOException {
    FileDescriptorSet.Builder set = FileDescriptorSet.newBuilder();
    IMPORTS.forEach(imported -> set.addFile(imported.toProto()));
    Path file =
        Files.write(
            folder.resolve("shop.desc"),
            set.addFile(type.getFile().toProto()).build().toByteArray());
    return new HashMap<>(
        Map.of(
            "protobuf.descriptor-file",
            file.toString(),
            "protobuf.message-name",
            type.getFullName()));
  }

  public static byte[] protobuf(Descriptor type, String text) throws IOException {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    TextFormat.merge(text, message);
    return message.build().toByteArray();
  }
}
