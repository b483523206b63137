package dev.footfall.pipeline.user;

import dev.footfall.window.page.WriteBackQueue;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * A write-back cache of the nodes of {@link UserMemory}. A changed node is stored when it is
 * evicted, when it has waited in a {@link WriteBackQueue}, or at {@link #flush}. This is the
 * per-event path.
 */
final class NodeCache {
  private static final int WRITE_BACKS_PER_CHANGE = 2;
  private static final int NODE_OVERHEAD = 200;
  private static final long[] EMPTY = {};

  private record Id(String user, long number) {
    /**
     * The default would give the same hash to many nodes of users that differ in their last digit.
     */
    @Override
    public int hashCode() {
      return user.hashCode() + Long.hashCode(number * 0x9E3779B97F4A7C15L);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Id id && number == id.number && user.equals(id.user);
    }
  }

  /** A numbered array of one user. The array itself is never changed, as state may share it. */
  static final class Node {
    private final WriteBackQueue.Link<Node> link = new WriteBackQueue.Link<>();
    private final Id id;
    private long[] values;
    private boolean dirty;

    private Node(Id id, long[] values) {
      this.id = id;
      this.values = values;
    }

    long[] values() {
      return values;
    }

    private int weight() {
      return NODE_OVERHEAD + id.user().length() + Long.BYTES * values.length;
    }
  }

  private final KeyContext keys;
  private final MapState<Long, long[]> state;
  private final long maxWeight;
  private final Map<Id, Node> nodes = new LinkedHashMap<>(1024, 0.75f, true);

  private final WriteBackQueue<Node> changed = new WriteBackQueue<>(this::write);

  /** The node that was returned last. An event's look-ups mostly ask for the same one. */
  private @Nullable Node latest;

  private long weight;

  NodeCache(KeyContext keys, MapState<Long, long[]> state, long maxWeight) {
    this.keys = keys;
    this.state = state;
    this.maxWeight = maxWeight;
  }

  /** Returns a node, which is empty if it was never stored. It is valid until the next call. */
  Node get(String user, long number) throws Exception {
    if (latest != null && latest.id.number() == number && latest.id.user().equals(user)) {
      return latest;
    }
    Id id = new Id(user, number);
    Node node = nodes.get(id);
    if (node == null) {
      evict();
      keys.setCurrentKey(user);
      node = new Node(id, Objects.requireNonNullElse(state.get(number), EMPTY));
      nodes.put(id, node);
      weight += node.weight();
    }
    latest = node;
    return node;
  }

  void append(Node node, long first, long second, long wall) {
    int length = node.values.length;
    node.values = Arrays.copyOf(node.values, length + 2);
    node.values[length] = first;
    node.values[length + 1] = second;
    weight += 2 * Long.BYTES;
    touch(node, wall);
    changed.writeDue(wall, WRITE_BACKS_PER_CHANGE);
  }

  /** Has the node stored again, which restarts its TTL. */
  void touch(Node node, long wall) {
    if (!node.dirty) {
      node.dirty = true;
      changed.add(node, node.link, wall);
    }
  }

  void flush() {
    changed.writeAll();
  }

  /** Removes all nodes of these users from the cache and from the state. */
  void remove(Set<String> users) {
    latest = null;
    for (Iterator<Node> all = nodes.values().iterator(); all.hasNext(); ) {
      Node node = all.next();
      if (users.contains(node.id.user())) {
        all.remove();
        changed.remove(node.link);
        weight -= node.weight();
      }
    }
    for (String user : users) {
      keys.setCurrentKey(user);
      state.clear();
    }
  }

  private void evict() {
    while (weight > maxWeight) {
      Iterator<Node> eldest = nodes.values().iterator();
      Node node = eldest.next();
      if (node.dirty) {
        changed.remove(node.link);
        write(node);
      }
      eldest.remove();
      weight -= node.weight();
    }
  }

  private void write(Node node) {
    keys.setCurrentKey(node.id.user());
    try {
      state.put(node.id.number(), node.values);
    } catch (Exception e) {
      throw new FlinkRuntimeException("Could not write a user's recent ids", e);
    }
    node.dirty = false;
  }
}
