package dev.footfall.store.event;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Groups adjacent items of a stream into lists, lazily. */
public final class Runs {
  private Runs() {}

  /**
   * Returns the runs of adjacent items that belong together. A run ends after {@code max} items,
   * and the rest start the next run.
   */
  public static <T> Stream<List<T>> of(Stream<T> items, BiPredicate<T, T> together, int max) {
    Iterator<T> rest = items.iterator();
    Deque<T> ahead = new ArrayDeque<>(1);
    return Stream.generate(() -> next(rest, ahead, together, max))
        .takeWhile(run -> !run.isEmpty())
        .onClose(items::close);
  }

  private static <T> List<T> next(
      Iterator<T> rest, Deque<T> ahead, BiPredicate<T, T> together, int max) {
    List<T> run = new ArrayList<>(ahead);
    ahead.clear();
    while (run.size() < max && ahead.isEmpty() && rest.hasNext()) {
      T item = rest.next();
      if (run.isEmpty() || together.test(run.get(0), item)) {
        run.add(item);
      } else {
        ahead.add(item);
      }
    }
    return run;
  }
}
