package dev.footfall.eval;

import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.ViewKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates the key that one join looks up. An instance is for one thread. */
public final class JoinKeys {
  private final List<Expression.Evaluator> columns;
  private @Nullable String failure;

  public JoinKeys(Join join, ClassLoader userCode) {
    columns = join.keys().stream().map(key -> key.open(userCode)).toList();
  }

  /**
   * Returns the text of the primary key, or null if a column is NULL or throws, so that no row
   * matches. The cells of the earlier joins must be set. This is the per-event path.
   */
  public @Nullable String of(@Nullable Object[] event) {
    failure = null;
    Object[] key = new Object[columns.size()];
    for (int i = 0; i < key.length; i++) {
      try {
        Object value = columns.get(i).evaluate(event);
        if (value == null) {
          return null;
        }
        key[i] = value;
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        failure = "JOIN: " + thrownBySql.getMessage();
        return null;
      }
    }
    return ViewKey.of(key);
  }

  /** Describes why the last call of {@link #of} failed, or returns null. */
  public @Nullable String failure() {
    return failure;
  }
}
