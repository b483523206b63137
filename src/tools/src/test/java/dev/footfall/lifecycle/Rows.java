package dev.footfall.lifecycle;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.job.TestPipeline;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Normalises the JSON rows that commands print, so that the output of different commands can be
 * compared.
 */
final class Rows {
  private Rows() {}

  /**
   * Returns each field as {@code name=value}, without the {@code stat:} prefix. The {@code meta:}
   * fields are left out.
   */
  static List<String> cells(String json) {
    return fields(json).entrySet().stream()
        .map(field -> field.getKey() + "=" + field.getValue())
        .toList();
  }

  static Map<String, String> fields(String json) {
    Map<String, String> fields = new TreeMap<>();
    for (Map.Entry<String, JsonNode> field : TestPipeline.json(json).properties()) {
      if (!field.getKey().startsWith("meta:")) {
        fields.put(field.getKey().replace("stat:", ""), text(field.getValue()));
      }
    }
    return fields;
  }

  /** Formats a number with no exponent and no trailing zeros. */
  static String text(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  private static String text(JsonNode value) {
    if (value.isNumber()) {
      return text(value.decimalValue());
    }
    return value.asText().matches("\\d{4}-.*T.*Z")
        ? Instant.parse(value.asText()).toString()
        : value.asText();
  }
}
