package dev.footfall.pipeline.view;

import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.window.KeyGroupLayout;
import dev.footfall.window.page.PageStore;
import java.util.List;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Stores the pages of {@code ViewWindows} in one keyed map state, and tells it the task's key
 * groups. Each call sets Flink's current key, so a task can reach any of its keys at any time.
 */
final class KeyedPages implements PageStore, KeyGroupLayout {
  private final KeyContext context;
  private final MapState<Long, byte[]> pages;
  private final KeyGroups groups;

  KeyedPages(KeyContext context, KeyedStateStore store, KeyGroups groups) {
    this.context = context;
    pages =
        store.getMapState(
            new MapStateDescriptor<>(
                "pages", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    this.groups = groups;
  }

  @Override
  public List<String> anchors() {
    return groups.anchors();
  }

  @Override
  public int indexOf(String key) {
    return groups.indexOf(key);
  }

  @Override
  public byte @Nullable [] read(String key, long page) {
    context.setCurrentKey(key);
    try {
      return pages.get(page);
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not read window state", e);
    }
  }

  @Override
  public void write(String key, long page, byte[] bytes) {
    context.setCurrentKey(key);
    try {
      pages.put(page, bytes);
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not write window state", e);
    }
  }

  @Override
  public void delete(String key, long page) {
    context.setCurrentKey(key);
    try {
      pages.remove(page);
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not delete window state", e);
    }
  }
}
