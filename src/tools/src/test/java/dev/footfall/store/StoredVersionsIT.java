package dev.footfall.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.footfall.admin.Installer;
import dev.footfall.client.FootfallClient;
import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Version;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.EventHistory;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.server.FootfallServer;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteWriter;
import dev.footfall.writer.EventWriter;
import dev.footfall.writer.VersionSweep;
import dev.footfall.writer.WriteObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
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
import org.apache.hadoop.hbase.client.Get;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores versions and joined events with the job's writer, and reads them back, with no job. */
class StoredVersionsIT {
  private static final ClassLoader CODE = StoredVersionsIT.class.getClassLoader();
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final int ORDERS = 0;
  private static final int ITEMS = 1;
  private static final int CLICKS = 2;
  private static final String SQL =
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
  private static final Definitions BRANDS =
      DefinitionCompiler.compile(SQL.formatted("COUNT(*)"), "shop.sql", CODE);
  private static final Definitions PRICES =
      DefinitionCompiler.compile(SQL.formatted("SUM(i.price)"), "shop.sql", CODE);
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();

  private static final List<EventWriter.Target> TARGETS = new ArrayList<>();
  private static Settings settings;
  private static Store store;
  private static long offset;

  @BeforeAll
  static void install() {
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
      TARGETS.add(new EventWriter.Target(table, stream));
    }
  }

  @AfterAll
  static void close() {
    store.close();
  }

  @Test
  void aUsersKeysComeWithAllTheirVersionsNewestFirst() throws Exception {
    write(ITEMS, item("1", "not an order", 1, 15));
    write(
        ORDERS,
        order(1, "ann", "new", 10),
        order(1, "bob", "paid", 20),
        order(1, "bob", "paid", 20),
        order(1, "bob", "sent", 20),
        order(2, "cy", "new", 5));
    write(ORDERS, deletion(order(1, "bob", "", 30)));

    assertThat(
            list(
                history(BRANDS).ofUser("ann", 0, 1),
                version ->
                    (version.isRow()
                            ? version.stored().event().values().get("event_type")
                            : "deleted")
                        + " until "
                        + (version.until() == Long.MAX_VALUE ? "now" : version.until() - START)))
        .containsExactly(
            "deleted until now", "sent until 30", "paid until 20", "paid until 20", "new until 20");
    assertThat(history(BRANDS).currentRows(List.of("1", "2")))
        .map(PastEvent::table)
        .containsExactly("orders", "items");
    assertThat(LocalCluster.run(settings, "events", "ann").out()).isEmpty();
  }

  @Test
  void aStoredVersionHasTheOrderAndOwnerOfTheLiveOne() throws Exception {
    Event read = order(3, "dee", "new", 10);
    Event live =
        with(read, Version.of(false, new ByteWriter().writeOrdered(77).toArray(), "dee"))
            .withFirstOffset(0);
    write(ORDERS, live);

    Event stored = list(history(BRANDS).ofKey("3"), version -> version.stored().event()).get(0);

    assertThat(stored.order()).isEqualTo(live.order());
    assertThat(stored.values()).isEqualTo(live.values());
    assertThat(stored.version()).extracting(Version::owner).isEqualTo("dee");
  }

  @Test
  void anErasedOwnersVersionIsADeletionAndAKeyIsNoUser() throws Exception {
    write(
        ORDERS,
        order(4, "fay", "new", 10),
        order(4, "gone", "paid", 20),
        order(5, "fay", "new", 10));
    store
        .erasures()
        .append(
            new Erasure(
                Set.of(Erasures.hash("gone"), Erasures.hash("5")),
                System.currentTimeMillis(),
                Set.of(),
                Set.of()));

    assertThat(
            list(
                history(BRANDS).ofUser("fay"),
                version ->
                    version.isRow() + " " + version.stored().event().values().get("user_id")))
        .containsExactly("false null", "true fay", "true fay");
  }

  @Test
  void anEventKeepsWhatItSawAndIsLookedUpOtherwise() throws Exception {
    Event first = item("tea", "old", 1, 10);
    write(ITEMS, first, item("", "blank", 9, 0));
    // More versions than one page of a lookup holds.
    for (int i = 0; i < 20; i++) {
      write(ITEMS, item("tea", "new", 100 + i, 100 + i));
    }
    write(
        CLICKS,
        click("gil", "tea", 5),
        click("gil", "tea", 10),
        click("gil", "tea", 103),
        click("gil", "", 104),
        click("gil", "tea", 200).withJoined(saw(first)),
        click("gil", "tea", 201).withJoined(Map.of(join(BRANDS).id(), JoinedRow.NONE)),
        click("gil", "tea", 202).withJoined(saw(item("tea", "lost", 7, 11))));

    assertThat(list(history(PRICES).ofUser("gil"), StoredVersionsIT::joined))
        .containsExactly(
            "lost null [items.price]",
            "null null []",
            "old 1 []",
            "blank 9 []",
            "new 103 []",
            "old 1 []",
            "null null []");
    assertThat(
            list(
                history(PRICES).withoutLookups().ofUser("gil", START + 103, START + 201),
                StoredVersionsIT::joined))
        .containsExactly("old null []", "null null []", "null null []");
    MissingHistory missing = new MissingHistory(PRICES);
    list(history(PRICES).ofUser("gil"), event -> event).forEach(missing::observe);
    View view = PRICES.view("seen");
    assertThat(view.features())
        .map(feature -> missing.completeFrom(view, feature.measures().get(0)))
        .containsExactly(Long.MIN_VALUE, TimeWindow.NEVER);
  }

  @Test
  void aJoinThatIsWrittenLaterHasTheEventsTimestamp() throws Exception {
    write(CLICKS, click("hal", "mug", 10));
    StoredEvent stored = list(store.events().rowsOf("hal"), row -> row).get(0);

    try (EventWriter writer = new EventWriter(store, TARGETS, 1, WriteObserver.NONE)) {
      writer.writeJoined(stored.key(), stored.cellTimestamp(), saw(item("mug", "late", 1, 1)));
      writer.flush();
    }

    assertThat(list(history(BRANDS).ofUser("hal"), StoredVersionsIT::joined))
        .containsExactly("late []");
    assertThat(
            store
                .reader(store.names().events())
                .get(List.of(new Get(stored.key())))
                .get(0)
                .rawCells())
        .allMatch(cell -> cell.getTimestamp() == stored.cellTimestamp());
  }

  @Test
  void aDumpLosesToTheTopicAndToALaterDump(@TempDir Path folder) throws Exception {
    write(ITEMS, item("a", "topic", 1, 0));
    String sql =
        "--sql=" + Files.writeString(folder.resolve("shop.sql"), SQL.formatted("COUNT(*)"));
    for (String brand : List.of("first", "second")) {
      String rows =
          Stream.of("a", "b")
              .map(
                  id ->
                      json(
                          "{'id':'%s','brand':'%s','version_time':%d}\n"
                              .formatted(id, brand, START)))
              .collect(Collectors.joining());
      CommandResult result =
          LocalCluster.run(
              settings,
              "backfill",
              sql,
              "--input=items=" + Files.writeString(folder.resolve(brand + ".jsonl"), rows));
      assertThat(result.err()).contains("Stored 2 versions of items");
    }

    try (FootfallClient client = FootfallClient.connect(settings.asMap())) {
      assertThat(client.table("items").getAll(List.of("b", "none", "a")))
          .map(row -> row.map(found -> found.fields().get("brand")).orElse("no row"))
          .containsExactly("second", "no row", "topic");
    }
  }

  @Test
  void theCurrentRowIsServedByKey() throws Exception {
    write(
        ORDERS,
        order(6, "ivy", "paid", 2_000),
        order(6, "ivy", "new", 1_000),
        order(7, "ivy", "new", 0),
        deletion(order(7, "ivy", "", 1)));
    String row =
        json(
            "{'id':6,'user_id':'ivy','event_type':'paid','version_time':'%1$s','meta:version_time':'%1$s'}"
                .formatted("2024-03-01T00:00:02Z"));

    CommandResult result = LocalCluster.run(settings, "get", "--table=orders", "--json", "06", "7");

    assertThat(result.lines()).containsExactly(row);
    assertThat(result.err()).contains("orders has no row for 7");
    try (FootfallClient client = FootfallClient.connect(settings.asMap());
        FootfallServer server =
            new FootfallServer(
                settings, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null)) {
      assertThat(client.table("main.orders").getAsync("6").get().orElseThrow().fields())
          .contains(entry("id", 6L));
      assertThatThrownBy(() -> client.table("clicks").get("6"))
          .hasMessageContaining("orders, items");
      assertThatThrownBy(() -> client.table("orders").get("six"))
          .hasMessageContaining("id is BIGINT");
      assertThat(
              fetch(
                  HttpRequest.newBuilder(
                      URI.create(server.url() + "/v1/keyed-row?table=orders&key=6"))))
          .isEqualTo("{\"row\":" + row + "}");
      assertThat(
              fetch(
                  HttpRequest.newBuilder(URI.create(server.url() + "/v1/keyed-rows?table=orders"))
                      .POST(HttpRequest.BodyPublishers.ofString("{\"keys\": [7, 6]}"))))
          .isEqualTo("{\"rows\":[null," + row + "]}");
    }
  }

  @Test
  void aSweepLeavesOnlyCurrentRowsAndSaysWhatIsGone() throws Exception {
    write(ORDERS, order(8, "jo", "new", 1), order(8, "kim", "paid", 2));
    write(ITEMS, item("8", "old", 1, 1), item("8", "new", 2, 3));
    write(CLICKS, click("lee", "8", 2), click("lee", "8", 3));
    VersionSweep sweep = new VersionSweep(store);

    sweep.run("main", EventKey.range("8"), System.currentTimeMillis() + 179 * DAY);
    assertThat(list(history(BRANDS).ofKey("8"), PastEvent::table)).hasSize(4);
    sweep.run("main", EventKey.range("8"), System.currentTimeMillis() + 181 * DAY);

    assertThat(list(history(BRANDS).ofKey("8"), version -> version.time() - START))
        .containsExactly(2L, 3L);
    assertThat(store.versions().ownedBy("jo")).isEmpty();
    assertThat(store.versions().ownedBy("kim")).map(OwnerKey::key).containsExactly("8");
    assertThat(list(history(BRANDS).ofUser("lee"), StoredVersionsIT::joined))
        .containsExactly("new []", "null [items.*]");
  }

  private static String fetch(HttpRequest.Builder request) throws Exception {
    return HttpClient.newHttpClient()
        .send(request.build(), HttpResponse.BodyHandlers.ofString())
        .body()
        .strip();
  }

  private static EventHistory history(Definitions definitions) {
    return new EventHistory(
        store,
        TableHistory.of(
            store.catalog(), store.catalog().requirePipeline("main"), definitions.tables()),
        CODE);
  }

  private static <T, R> List<R> list(Stream<T> items, Function<T, R> shown) {
    try (items) {
      return items.map(shown).toList();
    }
  }

  /** Shows an event's joined columns, and then those that it lacks. */
  private static String joined(PastEvent event) {
    @Nullable Object[] cells = Objects.requireNonNull(event.row()).cells();
    Join join = join(cells.length == PRICES.table("clicks").width() ? PRICES : BRANDS);
    return join.columns().stream()
            .map(column -> cells[column.cell()] + " ")
            .collect(Collectors.joining())
        + event.lacking();
  }

  private static Join join(Definitions definitions) {
    return definitions.table("clicks").joins().get(0);
  }

  private static Map<String, JoinedRow> saw(Event item) {
    Object[] cells =
        BRANDS.table("items").fields().stream()
            .map(field -> item.values().get(field.name()))
            .toArray();
    return Map.of(join(BRANDS).id(), JoinedRow.of(join(BRANDS), item.order(), cells));
  }

  private static void write(int table, Event... events) throws InterruptedException {
    try (EventWriter writer = new EventWriter(store, TARGETS, 1, WriteObserver.NONE)) {
      for (Event event : events) {
        writer.write(table, event);
      }
      writer.flush();
    }
  }

  private static Event order(int id, String user, String state, long time) {
    return decode(
        ORDERS,
        json(
            "{'id':%d,'user_id':'%s','event_type':'%s','version_time':%d}"
                .formatted(id, user, state, START + time)));
  }

  private static Event item(String id, String brand, int price, long time) {
    return decode(
        ITEMS,
        json(
            "{'id':'%s','brand':'%s','price':%d,'version_time':%d}"
                .formatted(id, brand, price, START + time)));
  }

  private static Event click(String user, String item, long time) {
    return decode(
        CLICKS,
        json("{'user_id':'%s','item':'%s','event_time':%d}".formatted(user, item, START + time)));
  }

  private static Event deletion(Event of) {
    return with(of, Version.of(true, Version.NO_SEQUENCE, null));
  }

  private static Event with(Event event, Version version) {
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

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private static Event decode(int index, String json) {
    EventTable table = BRANDS.tables().get(index);
    Decoded decoded =
        new EventDecoder(table, settings, CODE)
            .decode(RawRecord.of(json.getBytes(UTF_8)), START + DAY);
    return ((EventRow) decoded).toEvent(table, new Position(0, ++offset), START + DAY);
  }
}
