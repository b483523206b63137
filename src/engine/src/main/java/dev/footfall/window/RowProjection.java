package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.feature.Level;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the conditions and the arguments of a {@link Level}'s aggregates for one row at a time.
 * This is the per-event path.
 */
final class RowProjection {
  /**
   * Fills the cell of an inner aggregate that has no result. It is of no SQL type, so any
   * expression that reads the cell throws.
   */
  static final Object NO_RESULT = new Object();

  private static final Evaluator ALWAYS = row -> true;

  private record Bounds(Evaluator time, TimeWindow window) {}

  private record Opened(
      Evaluator filter,
      @Nullable Evaluator time,
      List<Bounds> otherBounds,
      List<Evaluator> arguments,
      AggregateCall call,
      TimeWindow window) {}

  /** The cells of the row, which the caller fills before it calls {@link #begin}. */
  final @Nullable Object[] row;

  private final Evaluator where;
  private final List<Opened> aggregates;
  private final ByteWriter encoded = new ByteWriter();
  private boolean passes;
  private boolean failed;
  private long time;
  private long asOf;
  private long nextChange;

  RowProjection(Level level, ClassLoader userCode) {
    Function<@Nullable Expression, Evaluator> condition =
        expression -> expression == null ? ALWAYS : expression.open(userCode);
    row = new Object[level.columns().size()];
    where = condition.apply(level.where());
    aggregates =
        level.aggregates().stream()
            .map(
                aggregate -> {
                  Expression itsTime = aggregate.time();
                  return new Opened(
                      condition.apply(aggregate.filter()),
                      itsTime == null ? null : itsTime.open(userCode),
                      aggregate.otherBounds().stream()
                          .map(bounds -> new Bounds(bounds.time().open(userCode), bounds.window()))
                          .toList(),
                      aggregate.arguments().stream()
                          .map(argument -> argument.open(userCode))
                          .toList(),
                      aggregate.call(),
                      aggregate.window());
                })
            .toList();
  }

  /** Evaluates the level's condition for a new row, as of a time. */
  void begin(long asOfTime) {
    asOf = asOfTime;
    nextChange = TimeWindow.NEVER;
    try {
      passes = Boolean.TRUE.equals(evaluate(where));
      failed = false;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failed = true;
    }
  }

  /**
   * Returns the row's encoded arguments for an aggregate, null if the row does not count in it, or
   * {@link MeasureSet#FAILED}.
   */
  byte @Nullable [] arguments(int index) {
    Opened aggregate = aggregates.get(index);
    time = 0;
    if (!failed && !passes) {
      return null;
    }
    boolean lacksTime = false;
    try {
      if (!readTime(aggregate.time()) || !meets(aggregate.otherBounds())) {
        return null;
      }
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      // The row may be inside the window, so it fails at the window's newest time, and is looked at
      // again when that leaves.
      lacksTime = true;
      time = Math.min(asOf, aggregate.window().end(asOf)) - 1;
      long leaves = aggregate.window().leaves(time);
      nextChange = leaves > asOf ? Math.min(nextChange, leaves) : nextChange;
    }
    try {
      if (!failed && !Boolean.TRUE.equals(evaluate(aggregate.filter()))) {
        return null;
      }
      return failed || lacksTime ? MeasureSet.FAILED : encode(aggregate);
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      return MeasureSet.FAILED;
    }
  }

  /**
   * Returns the row's time for the aggregate of the last call to {@link #arguments}, or 0 if that
   * needs none.
   */
  long time() {
    return time;
  }

  /**
   * Returns when the row may next enter or leave one of the {@link RowAggregate#otherBounds} that
   * have been evaluated.
   */
  long nextChange() {
    return nextChange;
  }

  private boolean meets(List<Bounds> all) {
    for (int i = 0; i < all.size(); i++) {
      TimeWindow window = all.get(i).window();
      if (!(evaluate(all.get(i).time()) instanceof Instant instant)
          || window.leaves(instant.toEpochMilli()) <= asOf) {
        return false;
      }
      long enters = window.enters(instant.toEpochMilli());
      nextChange =
          Math.min(nextChange, enters > asOf ? enters : window.leaves(instant.toEpochMilli()));
      if (enters > asOf) {
        return false;
      }
    }
    return true;
  }

  /** Returns false if the row's time is NULL. */
  private boolean readTime(@Nullable Evaluator timeOfRow) {
    Object value = timeOfRow == null ? Instant.EPOCH : evaluate(timeOfRow);
    time = value instanceof Instant instant ? instant.toEpochMilli() : 0;
    return value != null;
  }

  private byte @Nullable [] encode(Opened aggregate) {
    encoded.clear();
    for (int i = 0; i < aggregate.arguments().size(); i++) {
      Object value = evaluate(aggregate.arguments().get(i));
      if (value == null) {
        return null;
      } else if (Inputs.needsValues(aggregate.call())) {
        ValueCodec.write(aggregate.call().argumentTypes().get(i), value, encoded);
      }
    }
    return encoded.toArray();
  }

  private @Nullable Object evaluate(Evaluator expression) {
    Object value = expression.evaluate(row);
    if (value == NO_RESULT) {
      throw new ArithmeticException("An inner aggregate has no result");
    }
    return value;
  }
}
