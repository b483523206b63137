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

/** What a query's filters say of single columns. A term that is not understood says nothing. */
final class Conditions {
  private final Map<String, Set<Object>> values = new HashMap<>();
  private final Map<String, LocalDate> firstDates = new HashMap<>();
  private final Map<String, LocalDate> lastDates = new HashMap<>();

  Conditions(List<ResolvedExpression> terms) {
    terms.forEach(this::add);
  }

  /** The column has exactly this value. */
  void require(String column, Object value) {
    values.put(column, Set.of(value));
  }

  /** The only texts that the column can have in a row key. */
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

  /** The only dates that the column can have, as ranges with both ends included. */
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

  /** Flink compares a date with a text literal as it is. */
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

  /** A column is equal to a value (0), at least it (1) or at most it (-1). */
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
