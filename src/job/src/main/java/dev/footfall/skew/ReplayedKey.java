package dev.footfall.skew;

import dev.footfall.schema.Profile;
import dev.footfall.window.TrialWindows;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One key of a view, with some of its changes applied. */
final class ReplayedKey implements AutoCloseable {
  private final TrialWindows windows;
  private final String key;
  private long asOf;

  ReplayedKey(TrialWindows windows, String key) {
    this.windows = windows;
    this.key = key;
  }

  /** Returns the earliest instant for which the values can still be read. */
  long asOf() {
    return asOf;
  }

  void apply(Change change) {
    asOf = Math.max(asOf, change.time() + 1);
    if (change.event() != null) {
      windows.windows().add(change.event(), Long.MAX_VALUE);
    } else {
      windows
          .windows()
          .change(Objects.requireNonNull(change.rows()), Long.MAX_VALUE, Profile.NO_EVENT);
    }
  }

  void apply(List<Change> changes) {
    changes.forEach(this::apply);
  }

  /** Moves on to an instant, unless the state is past it, and returns the features' values. */
  @Nullable Object[] valuesAt(long instant) {
    asOf = Math.max(asOf, instant);
    return windows.windows().at(key, asOf).values();
  }

  /** Runs a trial, and then undoes it. */
  <T extends @Nullable Object> T trial(Supplier<T> trial) {
    long before = asOf;
    T result = windows.trial(trial);
    asOf = before;
    return result;
  }

  @Override
  public void close() {
    windows.windows().forget(key);
  }
}
