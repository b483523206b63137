package dev.footfall.eval;

import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Lookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the lookups of one request, so that a stored row is read once however many need it. */
final class RequestLookups {
  /** The values of one key, which arrive when its round is read. */
  private static final class StoredRow {
    @Nullable Object[] values = {};
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Target(StoredRow stored, @Nullable Object[] row, int cell) {}

  /** The keys of one input. */
  private static final class Keys {
    final Map<List<String>, StoredRow> known = new HashMap<>();
    final List<List<String>> unread = new ArrayList<>();
    final List<StoredRow> unreadRows = new ArrayList<>();

    StoredRow of(List<String> key) {
      StoredRow row = known.get(key);
      if (row == null) {
        row = new StoredRow();
        known.put(key, row);
        unread.add(key);
        unreadRows.add(row);
      }
      return row;
    }

    void receive(List<@Nullable Object[]> values) {
      for (int i = 0; i < unreadRows.size(); i++) {
        unreadRows.get(i).values = values.get(i);
      }
      unread.clear();
      unreadRows.clear();
    }
  }

  private final RequestView view;
  private final InputReader reader;
  private final List<Keys> inputs;
  private final List<Target> targets = new ArrayList<>();

  RequestLookups(RequestView view, InputReader reader) {
    this.view = view;
    this.reader = reader;
    inputs = view.inputs().stream().map(input -> new Keys()).toList();
  }

  /** Notes that a row needs a key's values. With a NULL key, its cells stay NULL. */
  void add(Lookup lookup, @Nullable List<String> key, @Nullable Object[] row, int index) {
    if (key != null) {
      reader.joined(index, view.input(lookup), key);
      targets.add(new Target(inputs.get(lookup.input()).of(key), row, lookup.cell()));
    }
  }

  /** Reads the new keys of all inputs at the same time, and fills the cells that wait for them. */
  void read() {
    List<Runnable> replies = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      Keys keys = inputs.get(i);
      if (!keys.unread.isEmpty()) {
        Supplier<List<@Nullable Object[]>> reply =
            reader.start(view.inputs().get(i), List.copyOf(keys.unread));
        replies.add(() -> keys.receive(reply.get()));
      }
    }
    replies.forEach(Runnable::run);
    for (Target target : targets) {
      @Nullable Object[] values = target.stored().values;
      System.arraycopy(values, 0, target.row(), target.cell(), values.length);
    }
    targets.clear();
  }
}
