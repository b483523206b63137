package dev.footfall.window;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates the groups of an inner grouping. Each group has its own small root, in which another
 * {@link Aggregation} keeps the group's aggregates. When a group changes, its old row is taken out
 * of the outer aggregates and its new row is added, so a change costs O(log n) in the number of
 * groups. This is the per-event path.
 *
 * <p>The tree of groups maps a group's own key columns to how long after it was settled the group
 * is due (0 for never), a header, and the group's root. The header holds when the group was
 * settled, and what its row has contributed to each outer aggregate. The contributions are stored,
 * so that exactly what was added is taken out. A second tree orders the groups by their due times.
 */
final class InnerGroups implements Aggregation {
  /**
   * The first byte of a contribution. Unless it is {@code ABSENT}, the time follows, and then the
   * arguments with their length.
   */
  private static final int ABSENT = 0;

  private static final int FAILED = 1;
  private static final int COUNTED = 2;

  /** A group takes about 100 bytes, so a usual page would hold only a few. */
  private static final int LEAF_SCALE = 4;

  /**
   * The parts that a builder has made. {@code keyInput} is the index of the group's key in an
   * {@link AggregateInput}.
   */
  record Parts(
      Aggregation inner,
      RootFormat innerFormat,
      MeasureSet outer,
      RowProjection projection,
      GroupKeys keys,
      int keyInput) {}

  /** A group that is being changed. It has no contributions unless it is stored. */
  private record Group(KeyState state, boolean stored, long due, ByteReader contributions) {}

  private final Aggregation inner;
  private final RootFormat innerFormat;
  private final MeasureSet outer;
  private final RowProjection projection;
  private final GroupKeys keys;
  private final int keyInput;
  private final Comparator<AggregateInput> byGroup;
  private final int groupsName;
  private final int groups;
  private final int dueTimes;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final TreeWriter dueWriter;
  private final long[] newTimes;
  private final byte[] @Nullable [] newArguments;
  private final List<AggregateInput> sorted = new ArrayList<>();
  private final ByteWriter key = new ByteWriter();
  private final ByteWriter header = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  InnerGroups(Parts parts, int slot, RootFormat.Builder root, PageCache pages) {
    inner = parts.inner();
    innerFormat = parts.innerFormat();
    outer = parts.outer();
    projection = parts.projection();
    keys = parts.keys();
    keyInput = parts.keyInput();
    byGroup = (one, other) -> Arrays.compareUnsigned(nameOf(one), nameOf(other));
    groupsName = RootFormat.name(slot, RootFormat.NESTED);
    groups = root.add(groupsName);
    dueTimes = root.add(slot, 1);
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages, LEAF_SCALE);
    dueWriter = new TreeWriter(pages);
    newTimes = new long[outer.size()];
    newArguments = new byte[outer.size()][];
  }

  @Override
  public void add(KeyState state, List<AggregateInput> events, BitSet measures) {
    sorted.clear();
    sorted.addAll(events);
    sorted.sort(byGroup);
    int from = 0;
    for (int to = 1; to <= sorted.size(); to++) {
      if (to == sorted.size() || byGroup.compare(sorted.get(from), sorted.get(to)) != 0) {
        byte[] name = nameOf(sorted.get(from));
        Group group = open(state, name);
        inner.add(group.state(), sorted.subList(from, to), measures);
        save(state, name, group);
        from = to;
      }
    }
  }

  @Override
  public boolean retract(KeyState state, AggregateInput event, BitSet measures) {
    Group group = open(state, nameOf(event));
    boolean retracted = inner.retract(group.state(), event, measures);
    save(state, nameOf(event), group);
    return retracted;
  }

  @Override
  public long settle(KeyState state) {
    long due = TimeWindow.NEVER;
    for (ByteReader first = reader.firstKey(state, dueTimes);
        first != null;
        first = reader.firstKey(state, dueTimes)) {
      long at = first.readOrdered();
      if (at > state.asOf) {
        due = at;
        break;
      }
      byte[] name = first.readRest();
      save(state, name, open(state, name));
    }
    return Math.min(due, outer.settle(state));
  }

  @Override
  public MeasureSet results() {
    return outer;
  }

  @Override
  public void rederive(KeyState state) {
    outer.clear(state);
    reader.visit(
        state,
        groups,
        entry -> {
          Group group = open(state, entry.key());
          inner.rederive(group.state());
          save(state, entry.key(), new Group(group.state(), true, group.due(), new ByteReader()));
          return true;
        });
  }

  @Override
  public void clear(KeyState state) {
    innerFormat.clear(state, groups, groupsName);
    writer.clear(state, dueTimes);
    outer.clear(state);
  }

  @Override
  public void visitRows(KeyState state, RowVisitor visitor) {
    reader.visit(
        state,
        groups,
        entry -> {
          if (fillRow(open(state, entry.key()).state())) {
            visitor.visit(projection.row, 1);
          }
          return true;
        });
  }

  private byte[] nameOf(AggregateInput event) {
    return Objects.requireNonNull(event.inputs()[keyInput]);
  }

  /**
   * Returns a group at its owner's as-of time. The owner's trees must not be used until it is
   * saved.
   */
  private Group open(KeyState state, byte[] name) {
    keys.open(name);
    ByteReader stored = writer.find(state, groups, key.clear().write(name));
    if (stored == null) {
      return new Group(
          new KeyState(state, innerFormat.empty(), state.asOf),
          false,
          TimeWindow.NEVER,
          new ByteReader());
    }
    long wait = stored.readUnsigned();
    ByteReader contributions = ByteReader.of(stored.readSized());
    long settledAt = contributions.readOrdered();
    KeyState group =
        new KeyState(
            state, innerFormat.read(state.key(), ByteReader.of(stored.readRest()), 0), settledAt);
    group.moveTo(state.asOf);
    return new Group(group, true, wait == 0 ? TimeWindow.NEVER : settledAt + wait, contributions);
  }

  /**
   * Settles a group, brings the outer aggregates up to date with its row, and stores it or drops
   * it.
   */
  private void save(KeyState state, byte[] name, Group group) {
    KeyState its = group.state();
    long due = inner.settle(its);
    its.settledAt = its.asOf;
    header.clear().writeOrdered(its.asOf);
    boolean hasRow = fillRow(its);
    if (hasRow) {
      projection.begin(its.asOf);
    }
    for (int i = 0; i < outer.size(); i++) {
      contribute(i, hasRow ? projection.arguments(i) : null);
    }
    due = hasRow ? Math.min(due, projection.nextChange()) : due;
    value.clear().writeUnsigned(due == TimeWindow.NEVER ? 0 : due - its.asOf);
    writer.resume(groups, key.clear().write(name));
    if (!its.root().isEmpty()) {
      value.writeUnsigned(header.size()).write(header.array(), 0, header.size());
      innerFormat.write(its.root(), value);
      writer.put(key, value);
    } else if (group.stored()) {
      writer.remove();
    }
    for (int i = 0; i < outer.size(); i++) {
      replace(state, i, group.contributions());
    }
    reschedule(state, name, group.due(), due);
  }

  /** Computes a settled group's row, and returns whether it has one. */
  private boolean fillRow(KeyState group) {
    MeasureSet results = inner.results();
    if (group.root().isEmpty()) {
      return false;
    }
    int first = projection.row.length - results.size();
    for (int i = 0; i < results.size(); i++) {
      try {
        projection.row[first + i] = results.result(group, i);
      } catch (ArithmeticException pastLimit) {
        projection.row[first + i] = RowProjection.NO_RESULT;
      }
    }
    keys.fill(group.key(), projection.row);
    return !Long.valueOf(0).equals(projection.row[first]);
  }

  /** Notes a group's contribution to an aggregate, and appends it to the header. */
  private void contribute(int aggregate, byte @Nullable [] arguments) {
    newTimes[aggregate] = projection.time();
    newArguments[aggregate] = arguments;
    header.write(kindOf(arguments));
    if (arguments != null) {
      header.writeOrdered(projection.time()).writeSized(arguments);
    }
  }

  private static int kindOf(byte @Nullable [] arguments) {
    return arguments == null ? ABSENT : arguments == MeasureSet.FAILED ? FAILED : COUNTED;
  }

  /** Applies a contribution that was noted, if it differs from the next of the old ones. */
  private void replace(KeyState state, int aggregate, ByteReader old) {
    long time = newTimes[aggregate];
    byte[] arguments = newArguments[aggregate];
    int oldKind = old.hasMore() ? old.read() : ABSENT;
    long oldTime = oldKind == ABSENT ? time : old.readOrdered();
    byte[] oldArguments = oldKind == ABSENT ? null : old.readSized();
    if (oldKind == kindOf(arguments) && oldTime == time && Arrays.equals(oldArguments, arguments)) {
      return;
    }
    // Adding first keeps a shared entry from being removed and made again.
    outer.add(state, aggregate, time, arguments);
    if (!outer.retract(
        state, aggregate, oldTime, oldKind == FAILED ? MeasureSet.FAILED : oldArguments)) {
      throw new IllegalStateException("Window state lacks the row of an inner group");
    }
  }

  private void reschedule(KeyState state, byte[] name, long before, long due) {
    if (before != due && before != TimeWindow.NEVER && findDue(state, before, name)) {
      dueWriter.remove();
    }
    if (before != due && due != TimeWindow.NEVER && !findDue(state, due, name)) {
      dueWriter.put(key, value.clear());
    }
  }

  private boolean findDue(KeyState state, long due, byte[] name) {
    return dueWriter.find(state, dueTimes, key.clear().writeOrdered(due).write(name)) != null;
  }
}
