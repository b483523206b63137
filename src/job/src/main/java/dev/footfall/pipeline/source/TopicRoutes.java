package dev.footfall.pipeline.source;

import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * Tells one source reader which event table each topic belongs to, and numbers the topics that come
 * to match a pattern.
 */
final class TopicRoutes {
  /** A topic, with the index of its table in the definitions. */
  record Route(int table, NumberedTopic topic) {}

  private final Topics kafka;
  private final List<SourceStart> tables;
  private final Map<String, Route> routes = new HashMap<>();

  TopicRoutes(Topics kafka, List<SourceStart> tables) {
    this.kafka = kafka;
    this.tables = tables;
  }

  /** Returns a topic's route. This is the per-event path. */
  Route of(String topic) {
    Route known = routes.get(topic);
    return known != null ? known : routes.computeIfAbsent(topic, this::find);
  }

  /** Returns the routes of the topics that this reader has been assigned. */
  Collection<Route> assigned() {
    return routes.values();
  }

  /** Returns those of a table's topics that this reader knows of. */
  TableTopics topicsOf(int table) {
    return new TableTopics(
        kafka,
        Stream.concat(
                tables.get(table).topics().stream(),
                assigned().stream().filter(route -> route.table() == table).map(Route::topic))
            .distinct()
            .toList());
  }

  private Route find(String topic) {
    int[] matching =
        IntStream.range(0, tables.size())
            .filter(i -> tables.get(i).subscription().matches(topic))
            .toArray();
    if (matching.length > 1) {
      throw new SuppressRestartsException(TableTopics.matchedTwice(topic));
    }
    SourceStart table = tables.get(matching[0]);
    return new Route(matching[0], table.topic(topic).orElseGet(() -> register(table, topic)));
  }

  private NumberedTopic register(SourceStart table, String name) {
    String id = kafka.id(name);
    Function<History, NumberedTopic> numbered =
        history -> NumberedTopic.among(history.reader().topics(), table.origin(), name, id);
    try (Store store = Store.open(kafka.settings())) {
      Histories histories = store.catalog().histories();
      List<NumberedTopic> known = histories.of(table.history()).reader().topics();
      long earlier =
          known.stream()
              .filter(
                  topic ->
                      topic.origin().equals(table.origin())
                          && topic.name().equals(name)
                          && !topic.is(name, id))
              .count();
      if (earlier > table.deleted().getOrDefault(name, 0L)) {
        throw TopicGuard.recreated(name);
      }
      histories.change(
          table.history(), history -> history.with(history.reader().with(numbered.apply(history))));
      return numbered.apply(histories.of(table.history()));
    }
  }
}
