package dev.footfall.store.event;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Divides a stream, as it is read, into runs of neighbours that belong together. */
public final class Runs {
  private Runs() {}

  /** A run that has {@code most} items ends there, and the next goes on with the rest. */
  public static <T> Stream<List<T>> of(Stream<T> items, BiPredicate<T, T> together, int most) {
    Iterator<T> rest = items.iterator();
    Deque<T> ahead = new ArrayDeque<>(1);
    return Stream.generate(() -> next(rest, ahead, together, most))
        .takeWhile(run -> !run.isEmpty())
        .onClose(items::close);
  }

  private static <T> List<T> next(
      Iterator<T> rest, Deque<T> ahead, BiPredicate<T, T> together, int most) {
    List<T> run = new ArrayList<>(ahead);
    ahead.clear();
    while (run.size() < most && ahead.isEmpty() && rest.hasNext()) {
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
