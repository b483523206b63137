package dev.footfall.format;

import dev.footfall.UnavailableException;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.avro.ConfluentAvro;
import dev.footfall.format.avro.PlainAvro;
import dev.footfall.format.protobuf.Protobuf;
import dev.footfall.format.registry.SchemaRegistry;
import dev.footfall.format.tree.PlugInFormats;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import java.util.Optional;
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
    var unused = new KeyFields(table);
  }

  /** Asks the table's schema registry, if it has one, and returns why it does not answer. */
  public static Optional<String> registryProblem(EventTable table) {
    try {
      if (table.format().registered()) {
        var unused = new SchemaRegistry(table.options()).byId(1);
      }
      if (FormatOptions.hasAvroKey(table)) {
        var unused = new SchemaRegistry(FormatOptions.ofKey(table)).byId(1);
      }
      return Optional.empty();
    } catch (UnavailableException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  static TreeCodec open(EventTable table, ClassLoader userCode) {
    return switch (table.format()) {
      case AVRO -> new PlainAvro(table);
      case AVRO_CONFLUENT, DEBEZIUM_AVRO_CONFLUENT -> new ConfluentAvro(table);
      case PROTOBUF -> new Protobuf(table, userCode);
      case PLUG_IN ->
          ServiceLoader.load(PlugInFormats.class, Codecs.class.getClassLoader())
              .findFirst()
              .orElseThrow()
              .open(table, userCode);
      case JSON, CSV, DEBEZIUM_JSON, CANAL_JSON ->
          throw new IllegalArgumentException(table.format() + " is a text format");
    };
  }
}
