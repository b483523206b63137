package dev.footfall.format.protobuf;

import dev.footfall.FootfallException;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.DescriptorProto;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.DescriptorValidationException;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FileDescriptor;

/** Finds the message type of a table's records, in a generated class or a descriptor file. */
final class MessageTypes {
  private static final Map<FieldDescriptorProto.Type, FieldDescriptorProto.Type> WIDER =
      Map.of(
          FieldDescriptorProto.Type.TYPE_INT32, FieldDescriptorProto.Type.TYPE_INT64,
          FieldDescriptorProto.Type.TYPE_UINT32, FieldDescriptorProto.Type.TYPE_UINT64,
          FieldDescriptorProto.Type.TYPE_SINT32, FieldDescriptorProto.Type.TYPE_SINT64);

  private final String table;
  private final Map<String, FileDescriptorProto> files = new LinkedHashMap<>();
  private final String name;

  MessageTypes(EventTable table, ClassLoader userCode) {
    this.table = table.name();
    String file = table.options().get(FormatOptions.DESCRIPTOR_FILE);
    if (file == null) {
      name = readClass(table.options().getOrDefault(FormatOptions.MESSAGE_CLASS, ""), userCode);
    } else {
      name = table.options().getOrDefault(FormatOptions.MESSAGE_NAME, "");
      readFile(file);
    }
  }

  Descriptor declared() {
    return find(false);
  }

  /**
   * Returns the type with 64 bits for each integer that a producer may widen. The two widths have
   * one encoding, and the library would silently drop the upper half of a larger value.
   */
  Descriptor widened() {
    return find(true);
  }

  private void readFile(String path) {
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      FileDescriptorSet.parseFrom(in)
          .getFileList()
          .forEach(file -> files.put(file.getName(), file));
    } catch (IOException e) {
      throw new FootfallException(
          "Table %s cannot read the descriptor file %s (%s). Write it with `protoc --include_imports --descriptor_set_out`, and put it wherever Footfall runs."
              .formatted(table, path, e.getClass().getSimpleName()),
          e);
    }
  }

  private String readClass(String className, ClassLoader userCode) {
    try {
      Object type = load(className, userCode).getMethod("getDescriptor").invoke(null);
      String fullName = (String) call(type, "getFullName");
      addFile(call(type, "getFile"));
      return fullName;
    } catch (ReflectiveOperationException | LinkageError | IOException e) {
      throw new FootfallException(
          "Table %s cannot use the message class %s (%s). Name a class that protoc generated, and list its jar and protobuf-java's in FOOTFALL_JARS."
              .formatted(table, className, e),
          e);
    }
  }

  private static Class<?> load(String className, ClassLoader userCode)
      throws ClassNotFoundException {
    try {
      return Class.forName(className, true, userCode);
    } catch (ClassNotFoundException asWritten) {
      try {
        return Class.forName(
            className.replaceAll("(?<=\\.\\p{Upper}\\w{0,200})\\.", "\\$"), true, userCode);
      } catch (ClassNotFoundException asNested) {
        throw asWritten;
      }
    }
  }

  private void addFile(Object file) throws ReflectiveOperationException, IOException {
    FileDescriptorProto own =
        FileDescriptorProto.parseFrom((byte[]) call(call(file, "toProto"), "toByteArray"));
    if (files.putIfAbsent(own.getName(), own) == null) {
      for (Object imported : (List<?>) call(file, "getDependencies")) {
        addFile(imported);
      }
    }
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }

  private Descriptor find(boolean widen) {
    Map<String, FileDescriptor> built = new HashMap<>();
    List<Descriptor> all = new ArrayList<>();
    files.keySet().forEach(file -> all.addAll(build(file, widen, built).getMessageTypes()));
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).getFullName().equals(name)) {
        return all.get(i);
      }
      all.addAll(all.get(i).getNestedTypes());
    }
    throw new FootfallException(
        "Table %s names the message %s, but the descriptor file has only: %s"
            .formatted(
                table,
                name,
                Excerpt.of(
                    all.stream()
                        .map(Descriptor::getFullName)
                        .filter(it -> !it.startsWith("google."))
                        .collect(Collectors.joining(", ")),
                    500)));
  }

  private FileDescriptor build(String file, boolean widen, Map<String, FileDescriptor> built) {
    FileDescriptorProto proto = files.get(file);
    FileDescriptor known = built.get(file);
    if (known != null) {
      return known;
    } else if (proto == null) {
      throw new FootfallException(
          "The descriptor file of table %s lacks %s. Give protoc --include_imports."
              .formatted(table, file));
    }
    FileDescriptorProto.Builder changed = proto.toBuilder();
    if (widen && !proto.getPackage().equals("google.protobuf")) {
      changed.getMessageTypeBuilderList().forEach(MessageTypes::widen);
    }
    try {
      FileDescriptor descriptor =
          FileDescriptor.buildFrom(
              changed.build(),
              proto.getDependencyList().stream()
                  .map(it -> build(it, widen, built))
                  .toArray(FileDescriptor[]::new));
      built.put(file, descriptor);
      return descriptor;
    } catch (DescriptorValidationException e) {
      throw new FootfallException(
          "Table %s cannot use %s: %s".formatted(table, file, e.getMessage()), e);
    }
  }

  private static void widen(DescriptorProto.Builder message) {
    for (FieldDescriptorProto.Builder field : message.getFieldBuilderList()) {
      if (WIDER.containsKey(field.getType())) {
        field.setType(WIDER.get(field.getType()));
      }
    }
    message.getNestedTypeBuilderList().forEach(MessageTypes::widen);
  }
}
