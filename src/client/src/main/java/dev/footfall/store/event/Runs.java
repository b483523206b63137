package dev.footfall.store.event;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Groups adjacent items of a stream into lists, and joins streams, lazily. */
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

  /**
   * Joins the streams that a function opens for each part. Unlike {@code flatMap}, it never buffers
   * a whole stream when the result is read with an iterator.
   */
  public static <P, T> Stream<T> concat(List<P> parts, Function<P, Stream<T>> open) {
    Chain<P, T> chain = new Chain<>(parts.iterator(), open);
    return StreamSupport.stream(chain, false).onClose(() -> chain.current.close());
  }

  private static final class Chain<P, T> extends Spliterators.AbstractSpliterator<T> {
    private final Iterator<P> parts;
    private final Function<P, Stream<T>> open;
    private Stream<T> current = Stream.empty();
    private Spliterator<T> items = Spliterators.emptySpliterator();

    Chain(Iterator<P> parts, Function<P, Stream<T>> open) {
      super(Long.MAX_VALUE, Spliterator.ORDERED);
      this.parts = parts;
      this.open = open;
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
      while (!items.tryAdvance(action)) {
        if (!parts.hasNext()) {
          return false;
        }
        current.close();
        current = open.apply(parts.next());
        items = current.spliterator();
      }
      return true;
    }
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
