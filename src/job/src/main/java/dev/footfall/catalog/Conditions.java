package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;

/**
 * Extracts from a query's filters the values or date ranges that individual columns are limited to,
 * so that a source can read fewer HBase rows. A filter that this class does not understand is
 * ignored, which is safe because Flink still applies every filter.
 */
final class Conditions {
  private static final int MAX_KEYS = 10_000;

  private final Map<String, Set<Object>> values = new HashMap<>();
  private final Map<String, LocalDate> firstDates = new HashMap<>();
  private final Map<String, LocalDate> lastDates = new HashMap<>();

  Conditions(List<ResolvedExpression> terms) {
    terms.forEach(this::add);
  }

  /** Limits a column to exactly this value. */
  void require(String column, Object value) {
    values.put(column, Set.of(value));
  }

  /**
   * Returns the values that the column is limited to, as they are written in a row key. Returns
   * empty if the column is not limited, or if a value has no exact form in a row key.
   */
  Optional<List<String>> texts(Column column) {
    ValueType type = column.type();
    return Optional.ofNullable(values.get(column.name()))
        .filter(all -> all.stream().allMatch(value -> hasKeyText(type, value)))
        .map(
            all ->
                all.stream()
                    .map(
                        value ->
                            ValueText.format(
                                type.kind() == ValueType.Kind.DECIMAL
                                    ? new BigDecimal(value.toString()).setScale(type.scale())
                                    : value))
                    .distinct()
                    .sorted()
                    .toList());
  }

  /**
   * Returns the values that the conditions allow for a key's first columns, in each combination.
   */
  List<List<String>> prefixes(List<Column> key) {
    List<List<String>> prefixes = List.of(List.of());
    for (Column column : key) {
      List<String> texts = texts(column).orElse(List.of());
      if (texts.isEmpty()
          || (prefixes.size() > 1 && (long) texts.size() * prefixes.size() > MAX_KEYS)) {
        break;
      }
      prefixes =
          prefixes.stream()
              .flatMap(
                  prefix ->
                      texts.stream()
                          .map(text -> Stream.concat(prefix.stream(), Stream.of(text)).toList()))
              .toList();
    }
    return prefixes;
  }

  /**
   * Returns the dates that the column is limited to, as pairs of a first and a last date, both
   * inclusive. {@code least} and {@code greatest} replace any bound that the filters do not give.
   */
  List<List<LocalDate>> dates(String column, LocalDate least, LocalDate greatest) {
    List<Optional<LocalDate>> exact =
        values.getOrDefault(column, Set.of()).stream().map(Conditions::date).distinct().toList();
    Stream<List<LocalDate>> ranges =
        !exact.isEmpty() && exact.stream().allMatch(Optional::isPresent)
            ? exact.stream().flatMap(Optional::stream).map(date -> List.of(date, date))
            : Stream.of(
                List.of(
                    firstDates.getOrDefault(column, least),
                    lastDates.getOrDefault(column, greatest)));
    return ranges.filter(range -> !range.get(0).isAfter(range.get(1))).toList();
  }

  private static boolean hasKeyText(ValueType type, Object value) {
    return switch (type.kind()) {
      case STRING -> value instanceof String;
      case DATE -> date(value).isPresent();
      case BOOLEAN -> value instanceof Boolean;
      case DECIMAL ->
          value instanceof Number
              && new BigDecimal(value.toString()).stripTrailingZeros().scale() <= type.scale();
      default -> type.integral() && ValueText.format(value).matches("0|-?[1-9]\\d*");
    };
  }

  /**
   * Parses a literal as a date. The literal may be a string, because Flink does not cast a string
   * that is compared with a date.
   */
  private static Optional<LocalDate> date(Object value) {
    try {
      return Optional.of(LocalDate.parse(value.toString()));
    } catch (DateTimeParseException other) {
      return Optional.empty();
    }
  }

  private void add(ResolvedExpression term) {
    if (is(term, BuiltInFunctionDefinitions.AND)) {
      term.getResolvedChildren().forEach(this::add);
      return;
    }
    List<Optional<Comparison>> choices = choices(term).map(Comparison::of).toList();
    List<Comparison> understood = choices.stream().flatMap(Optional::stream).toList();
    if (understood.size() < choices.size()) {
      return;
    }
    Comparison first = understood.get(0);
    if (understood.stream()
        .allMatch(each -> each.sign() == 0 && each.column().equals(first.column()))) {
      values.put(
          first.column(), understood.stream().map(Comparison::value).collect(Collectors.toSet()));
    } else if (understood.size() == 1 && first.sign() != 0) {
      date(first.value())
          .ifPresent(date -> (first.sign() > 0 ? firstDates : lastDates).put(first.column(), date));
    }
  }

  private static Stream<ResolvedExpression> choices(ResolvedExpression term) {
    return is(term, BuiltInFunctionDefinitions.OR)
        ? term.getResolvedChildren().stream().flatMap(Conditions::choices)
        : Stream.of(term);
  }

  private static boolean is(ResolvedExpression term, FunctionDefinition function) {
    return term instanceof CallExpression call && call.getFunctionDefinition().equals(function);
  }

  /**
   * A comparison of a column with a literal. The sign is 0 for "equal to", 1 for "at least" and -1
   * for "at most". Strict inequalities are widened to include the literal.
   */
  private record Comparison(String column, int sign, Object value) {
    private static final Map<FunctionDefinition, Integer> SIGNS =
        Map.of(
            BuiltInFunctionDefinitions.EQUALS, 0,
            BuiltInFunctionDefinitions.GREATER_THAN, 1,
            BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, 1,
            BuiltInFunctionDefinitions.LESS_THAN, -1,
            BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, -1);

    static Optional<Comparison> of(ResolvedExpression term) {
      Integer sign =
          term instanceof CallExpression call ? SIGNS.get(call.getFunctionDefinition()) : null;
      if (sign == null) {
        return Optional.empty();
      }
      List<ResolvedExpression> sides = term.getResolvedChildren();
      return of(sides.get(0), sign, sides.get(1)).or(() -> of(sides.get(1), -sign, sides.get(0)));
    }

    private static Optional<Comparison> of(
        ResolvedExpression left, int sign, ResolvedExpression right) {
      return left instanceof FieldReferenceExpression column
              && right instanceof ValueLiteralExpression literal
          ? literal
              .getValueAs(Object.class)
              .map(value -> new Comparison(column.getName(), sign, value))
          : Optional.empty();
    }
  }
}
