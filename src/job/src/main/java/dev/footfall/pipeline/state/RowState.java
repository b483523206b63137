package dev.footfall.pipeline.state;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.PipelineSettings;
import dev.footfall.pipeline.state.EntryCache.Entry;
import dev.footfall.window.page.WriteBackQueue;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Maps names to bytes in one Flink map state, through a write-back cache. An entry is stored under
 * the anchor of its row's key group. The state is complete only after {@link #flush}. This is the
 * per-event path.
 */
public final class RowState {
  private static final int WRITE_BACKS_PER_CHANGE = 2;

  /** What a task's states have in common. */
  public record Host(KeyedStateStore store, KeyContext keys, KeyGroups groups, long cacheBytes) {
    /** The caches of several states and slots must fit in the heap beside those of the views. */
    private static final int HEAP_DIVISOR = 32;

    public static Host of(
        KeyedStateStore store, AbstractStreamOperator<?> operator, Settings settings) {
      return new Host(
          store,
          operator,
          KeyGroups.of(operator.getRuntimeContext().getTaskInfo()),
          Math.min(
              (long) settings.get(PipelineSettings.CACHE_MEGABYTES) << 20,
              Runtime.getRuntime().maxMemory() / HEAP_DIVISOR));
    }
  }

  private final Host host;
  private final List<String> anchors;
  private final MapState<String, byte[]> state;
  private final EntryCache cache;
  private final WriteBackQueue<Entry> changed = new WriteBackQueue<>(this::write);

  public RowState(Host host, String name) {
    this.host = host;
    cache = new EntryCache(host.cacheBytes(), this::evicted);
    anchors = host.groups().anchors();
    state =
        host.store()
            .getMapState(
                new MapStateDescriptor<>(
                    name, StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
  }

  /** Returns one of the entries of the row with this key. The array must not be changed. */
  public byte @Nullable [] get(String key, String name) {
    Entry entry = cache.get(name);
    if (entry == null) {
      entry = add(key, name);
      host.keys().setCurrentKey(entry.anchor);
      try {
        cache.set(entry, state.get(name));
      } catch (Exception e) {
        throw new FlinkRuntimeException("Could not read a keyed table's state", e);
      }
    }
    return entry.value;
  }

  /** Sets an entry, or removes it if the value is null. */
  public void put(String key, String name, byte @Nullable [] value, long wall) {
    Entry entry = cache.get(name);
    entry = entry == null ? add(key, name) : entry;
    cache.set(entry, value);
    entry.dirty = true;
    changed.add(entry, entry.link, wall);
    changed.writeDue(wall, WRITE_BACKS_PER_CHANGE);
  }

  public void flush() {
    changed.writeAll();
  }

  public int groups() {
    return anchors.size();
  }

  /** Returns the names of the entries in the task's key group at this index. */
  public List<String> names(int group) {
    flush();
    host.keys().setCurrentKey(anchors.get(group));
    List<String> names = new ArrayList<>();
    try {
      state.keys().forEach(names::add);
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not list a keyed table's state", e);
    }
    return names;
  }

  /** Removes all of a state that the job no longer uses. */
  public static void drop(Host host, String name) {
    RowState unused = new RowState(host, name);
    for (String anchor : unused.anchors) {
      host.keys().setCurrentKey(anchor);
      unused.state.clear();
    }
  }

  private Entry add(String key, String name) {
    return cache.add(anchors.get(host.groups().indexOf(key)), name);
  }

  private void evicted(Entry entry) {
    if (entry.dirty) {
      changed.remove(entry.link);
      write(entry);
    }
  }

  private void write(Entry entry) {

    entry.dirty = false;
    host.keys().setCurrentKey(entry.anchor);
    try {
      if (entry.value == null) {
        state.remove(entry.name);
      } else {
        state.put(entry.name, entry.value);
      }
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not write a keyed table's state", e);
    }
  }
}
