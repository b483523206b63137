package dev.footfall.eval;

import dev.footfall.feature.RequestView;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the stored rows that a request view joins. */
@FunctionalInterface
public interface InputReader {
  /**
   * Starts to read some keys. The supplier waits, and then gives for each key the values of the
   * input's columns. A key with no row has a view's values over no events, or NULLs in a keyed
   * table.
   *
   * @param keys at least one key, and none that this request has read from the input before. Each
   *     column is as {@code ValueText} formats it.
   */
  Supplier<List<@Nullable Object[]>> start(RequestView.Input input, List<List<String>> keys);

  /** Is told of each key that a row of the request joins, whether or not it was read before. */
  default void joined(int row, RequestView.Input input, List<String> key) {}
}
