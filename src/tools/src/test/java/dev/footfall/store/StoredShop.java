package dev.footfall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.admin.Installer;
import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Version;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import dev.footfall.writer.EventWriter;
import dev.footfall.writer.WriteObserver;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A namespace with two keyed tables and a joined one, whose rows a test writes with no job. */
final class StoredShop implements AutoCloseable {
  private static final ClassLoader CODE = StoredShop.class.getClassLoader();
  static final long DAY = Duration.ofDays(1).toMillis();
  static final int ORDERS = 0;
  static final int ITEMS = 1;
  static final int CLICKS = 2;
  static final String SQL =
      """
      CREATE TABLE orders (id BIGINT, user_id STRING, event_type STRING, version_time TIMESTAMP_LTZ(3),
        PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'footfall', 'topic' = 'o', 'format' = 'json');
      CREATE TABLE items (id STRING, brand STRING, price INT, version_time TIMESTAMP_LTZ(3),
        PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'footfall', 'topic' = 'i', 'format' = 'json');
      CREATE TABLE clicks (user_id STRING, item STRING, event_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = 'c', 'format' = 'json');
      CREATE VIEW customers AS SELECT user_id, COUNT(*) AS n FROM orders GROUP BY user_id;
      CREATE VIEW seen AS SELECT e.user_id, MAX(i.brand) AS brand, %s AS spend FROM clicks AS e
        LEFT JOIN items FOR SYSTEM_TIME AS OF e.event_time AS i ON i.id = e.item GROUP BY e.user_id;
      """;
  static final Definitions BRANDS =
      DefinitionCompiler.compile(SQL.formatted("COUNT(*)"), "shop.sql", CODE);
  static final Definitions PRICES =
      DefinitionCompiler.compile(SQL.formatted("SUM(i.price)"), "shop.sql", CODE);
  static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();

  final List<EventWriter.Target> targets = new ArrayList<>();
  final Settings settings;
  final Store store;
  private long offset;

  StoredShop() {
    settings = LocalCluster.settings(Service.HBASE).with(Map.of("footfall.client.timeout", "20s"));
    store = Store.open(settings);
    new Installer(store).install(BRANDS);
    for (EventTable table : BRANDS.tables()) {
      StoredStream stream =
          store
              .catalog()
              .histories()
              .open(
                  new StoredStream(
                      0,
                      "main",
                      table.topic(),
                      table.topic(),
                      ParsingRules.of(table, settings),
                      Set.of(),
                      null));
      store
          .catalog()
          .histories()
          .record(
              History.empty(new TableKey("main", BRANDS.idOf(table)))
                  .with(stream)
                  .withSegments(
                      List.of(
                          new Segment(
                              stream.id(),
                              stream.origin(),
                              Map.of(),
                              Map.of(),
                              Segment.End.OPEN,
                              START))));
      targets.add(new EventWriter.Target(table, stream));
    }
  }

  @Override
  public void close() {
    store.close();
  }

  EventHistory history(Definitions definitions) {
    return new EventHistory(
        store,
        TableHistory.of(
            store.catalog(), store.catalog().requirePipeline("main"), definitions.tables()),
        CODE);
  }

  static <T, R> List<R> list(Stream<T> items, Function<T, R> shown) {
    try (items) {
      return items.map(shown).toList();
    }
  }

  /** Shows an event's joined columns, and then those that it lacks. */
  static String joined(PastEvent event) {
    @Nullable Object[] cells = Objects.requireNonNull(event.row()).cells();
    Join join = join(cells.length == PRICES.table("clicks").width() ? PRICES : BRANDS);
    return join.columns().stream()
            .map(column -> cells[column.cell()] + " ")
            .collect(Collectors.joining())
        + event.lacking();
  }

  static Join join(Definitions definitions) {
    return definitions.table("clicks").joins().get(0);
  }

  static Map<String, JoinedRow> saw(Event item) {
    Object[] cells =
        BRANDS.table("items").fields().stream()
            .map(field -> item.values().get(field.name()))
            .toArray();
    return Map.of(join(BRANDS).id(), JoinedRow.of(join(BRANDS), item.order(), cells));
  }

  void write(int table, Event... events) throws InterruptedException {
    try (EventWriter writer = new EventWriter(store, targets, 1, WriteObserver.NONE)) {
      for (Event event : events) {
        writer.write(table, event);
      }
      writer.flush();
    }
  }

  Event order(int id, String user, String state, long time) {
    return decode(
        ORDERS,
        json(
            "{'id':%d,'user_id':'%s','event_type':'%s','version_time':%d}"
                .formatted(id, user, state, START + time)));
  }

  Event item(String id, String brand, int price, long time) {
    return decode(
        ITEMS,
        json(
            "{'id':'%s','brand':'%s','price':%d,'version_time':%d}"
                .formatted(id, brand, price, START + time)));
  }

  Event click(String user, String item, long time) {
    return decode(
        CLICKS,
        json("{'user_id':'%s','item':'%s','event_time':%d}".formatted(user, item, START + time)));
  }

  static Event deletion(Event of) {
    return with(of, Version.of(true, Version.NO_SEQUENCE, null));
  }

  static Event with(Event event, Version version) {
    return new Event(
        event.user(),
        event.type(),
        event.time(),
        null,
        version.deleted() ? Map.of("id", Long.valueOf(event.user())) : event.values(),
        Map.of(),
        null,
        event.position(),
        event.arrival(),
        event.firstOffset(),
        false,
        version,
        Map.of());
  }

  static String json(String text) {
    return text.replace('\'', '"');
  }

  private Event decode(int index, String json) {
    EventTable table = BRANDS.tables().get(index);
    Decoded decoded =
        new EventDecoder(table, settings, CODE)
            .decode(RawRecord.of(json.getBytes(UTF_8)), START + DAY);
    return ((EventRow) decoded).toEvent(table, new Position(0, ++offset), START + DAY);
  }
}
