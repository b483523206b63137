package dev.footfall.format.registry;

import java.util.List;

/**
 * A schema as a registry holds it.
 *
 * @param type {@code AVRO}, {@code PROTOBUF} or {@code JSON}
 * @param references the texts of the schemas that this one uses, each after those that it uses
 */
public record RegisteredSchema(int id, String type, String text, List<String> references) {
  public boolean isAvro() {
    return type.equals("AVRO");
  }
}
