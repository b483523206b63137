package dev.footfall.format;

import dev.footfall.format.avro.ConfluentAvro;
import dev.footfall.format.avro.PlainAvro;
import dev.footfall.format.protobuf.Protobuf;
import dev.footfall.format.tree.PlugInFormats;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import java.util.ServiceLoader;

/** Opens the binary formats. */
public final class Codecs {
  private Codecs() {}

  /**
   * Throws a {@link FootfallException} if this process cannot read the table's records, because a
   * schema is wrong or a class is missing. It calls no schema registry.
   */
  public static void check(EventTable table, ClassLoader userCode) {
    if (table.format().binary()) {
      var unused = open(table, userCode);
    }
  }

  static TreeCodec open(EventTable table, ClassLoader userCode) {
    return switch (table.format()) {
      case AVRO -> new PlainAvro(table);
      case AVRO_CONFLUENT -> new ConfluentAvro(table);
      case PROTOBUF -> new Protobuf(table, userCode);
      case PLUG_IN ->
          ServiceLoader.load(PlugInFormats.class, Codecs.class.getClassLoader())
              .findFirst()
              .orElseThrow()
              .open(table, userCode);
      case JSON, CSV -> throw new IllegalArgumentException(table.format() + " is a text format");
    };
  }
}
