package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.event.BadRecord;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.value.ValueType;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds how the sample spells a missing value and a number. Each is one option of the table. */
final class Spelling {
  /** How Hive, databases and R write NULL. */
  private static final List<String> NULLS =
      List.of("\\N", "NULL", "null", "NA", "N/A", "n/a", "#N/A", "None", "<NA>");

  private static final Pattern FIGURE = Pattern.compile("[-+]?\\d.*");

  private Spelling() {}

  /**
   * Returns the CSV cell that means NULL. A word such as NA may be a real value, so it counts only
   * among numbers or times.
   */
  static Optional<String> nullLiteral(List<Field> fields) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    for (Field field : fields) {
      List<String> texts = field.texts();
      boolean figures =
          texts.stream().anyMatch(FIGURE.asMatchPredicate())
              && texts.stream().allMatch(FIGURE.asMatchPredicate().or(NULLS::contains));
      texts.stream()
          .filter(text -> figures ? NULLS.contains(text) : NULLS.subList(0, 3).contains(text))
          .forEach(text -> counts.merge(text, 1, Integer::sum));
    }
    return counts.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
  }

  /**
   * Returns the syntax that the more columns need. A value such as 1,234 suits both, and decides
   * only between semicolons, where a comma is nearly always the decimal separator.
   */
  static NumberSyntax numbers(List<Field> fields, boolean semicolons) {
    int commas = 0;
    int points = 0;
    boolean openComma = false;
    for (Field field : fields.stream().filter(it -> !Vocabulary.CODE.fits(it)).toList()) {
      List<String> texts =
          field.values().stream().filter(JsonNode::isTextual).map(JsonNode::asText).toList();
      boolean hasComma = texts.stream().anyMatch(text -> text.contains(","));
      boolean withComma = hasComma && areNumbers(texts, NumberSyntax.COMMA);
      boolean withPoint = areNumbers(texts, NumberSyntax.POINT);
      commas += withComma && !withPoint ? 1 : 0;
      points += withPoint && !areNumbers(texts, NumberSyntax.COMMA) ? 1 : 0;
      openComma |= withPoint && !areNumbers(texts, NumberSyntax.UNSTATED);
    }
    if (commas > points || (semicolons && openComma && points == 0)) {
      return NumberSyntax.COMMA;
    }
    return points > 0 && (openComma || semicolons) ? NumberSyntax.POINT : NumberSyntax.UNSTATED;
  }

  static boolean areNumbers(List<String> texts, NumberSyntax syntax) {
    ScalarParser parser =
        new ScalarParser(syntax, new DefaultTimes(ZoneOffset.UTC), ZoneOffset.UTC);
    return texts.stream().allMatch(text -> reads(parser, text, ValueType.DOUBLE));
  }

  static boolean reads(ScalarParser parser, String text, ValueType type) {
    try {
      parser.fromText(text, type);
      return true;
    } catch (BadRecord | DateTimeException wrong) {
      return false;
    }
  }
}
