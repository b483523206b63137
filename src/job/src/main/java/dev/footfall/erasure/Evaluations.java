package dev.footfall.erasure;

import dev.footfall.eval.UnnestedRows;
import dev.footfall.event.BadRecord;
import dev.footfall.feature.Branch;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueText;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates individual expressions over event rows, and caches their evaluators. An expression that
 * throws is treated as NULL. This class is not thread-safe.
 */
final class Evaluations {
  private final ClassLoader userCode;
  private final IdentityHashMap<Expression, Expression.Evaluator> opened = new IdentityHashMap<>();

  private final IdentityHashMap<Branch, UnnestedRows> unnested = new IdentityHashMap<>();

  Evaluations(ClassLoader userCode) {
    this.userCode = userCode;
  }

  /** Returns an event's rows in a branch. There are none if its UNNEST fails. */
  List<@Nullable Object[]> rows(Branch branch, @Nullable Object[] event) {
    try {
      return unnested.computeIfAbsent(branch, it -> new UnnestedRows(it, userCode)).of(event);
    } catch (BadRecord leftOut) {
      return List.of();
    }
  }

  Optional<Object> value(Expression expression, @Nullable Object[] row) {
    Expression.Evaluator evaluator = opened.computeIfAbsent(expression, it -> it.open(userCode));
    try {
      return Optional.ofNullable(evaluator.evaluate(row));
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      return Optional.empty();
    }
  }

  Optional<String> text(Expression expression, @Nullable Object[] row) {
    return value(expression, row).map(ValueText::format);
  }

  /** Whether the condition is true for the row. A null condition counts as true. */
  boolean holds(@Nullable Expression condition, @Nullable Object[] row) {
    return condition == null || value(condition, row).filter(Boolean.TRUE::equals).isPresent();
  }
}
