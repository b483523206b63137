package dev.footfall.store;

import static dev.footfall.store.StoredShop.BRANDS;
import static dev.footfall.store.StoredShop.CLICKS;
import static dev.footfall.store.StoredShop.DAY;
import static dev.footfall.store.StoredShop.ITEMS;
import static dev.footfall.store.StoredShop.ORDERS;
import static dev.footfall.store.StoredShop.PRICES;
import static dev.footfall.store.StoredShop.SQL;
import static dev.footfall.store.StoredShop.START;
import static dev.footfall.store.StoredShop.deletion;
import static dev.footfall.store.StoredShop.join;
import static dev.footfall.store.StoredShop.json;
import static dev.footfall.store.StoredShop.list;
import static dev.footfall.store.StoredShop.saw;
import static dev.footfall.store.StoredShop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.footfall.client.FootfallClient;
import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Version;
import dev.footfall.feature.View;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.event.VersionReader.AsOf;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Get;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores versions and joined events with the job's writer, and reads them back, with no job. */
class StoredVersionsIT {
  private static StoredShop shop;

  @BeforeAll
  static void install() {
    shop = new StoredShop();
  }

  @AfterAll
  static void close() {
    shop.close();
  }

  @Test
  void aUsersKeysComeWithAllTheirVersionsNewestFirst() throws Exception {
    shop.write(ITEMS, shop.item("1", "not an order", 1, 15));
    shop.write(
        ORDERS,
        shop.order(1, "ann", "new", 10),
        shop.order(1, "bob", "paid", 20),
        shop.order(1, "bob", "paid", 20),
        shop.order(1, "bob", "sent", 20),
        shop.order(2, "cy", "new", 5));
    shop.write(ORDERS, deletion(shop.order(1, "bob", "", 30)));

    assertThat(
            list(
                shop.history(BRANDS).ofUser("ann", 0, 1),
                version ->
                    (version.isRow()
                            ? version.stored().event().values().get("event_type")
                            : "deleted")
                        + " until "
                        + (version.until() == Long.MAX_VALUE ? "now" : version.until() - START)))
        .containsExactly(
            "deleted until now", "sent until 30", "paid until 20", "paid until 20", "new until 20");
    assertThat(shop.history(BRANDS).currentRows(List.of("1", "2")))
        .map(PastEvent::table)
        .containsExactly("orders", "items");
    assertThat(LocalCluster.run(shop.settings, "events", "ann").out()).isEmpty();
  }

  @Test
  void aStoredVersionHasTheOrderAndOwnerOfTheLiveOne() throws Exception {
    Event read = shop.order(3, "dee", "new", 10);
    Event live =
        with(read, Version.of(false, new ByteWriter().writeOrdered(77).toArray(), "dee"))
            .withFirstOffset(0);
    shop.write(ORDERS, live);

    Event stored =
        list(shop.history(BRANDS).ofKey("3"), version -> version.stored().event()).get(0);

    assertThat(stored.order()).isEqualTo(live.order());
    assertThat(stored.values()).isEqualTo(live.values());
    assertThat(stored.version()).extracting(Version::owner).isEqualTo("dee");
  }

  @Test
  void anErasedOwnersVersionIsADeletionAndAKeyIsNoUser() throws Exception {
    shop.write(
        ORDERS,
        shop.order(4, "fay", "new", 10),
        shop.order(4, "gone", "paid", 20),
        shop.order(5, "fay", "new", 10));
    shop.store
        .erasures()
        .append(
            new Erasure(
                Set.of(Erasures.hash("gone"), Erasures.hash("5")),
                System.currentTimeMillis(),
                Set.of(),
                Set.of()));

    assertThat(
            list(
                shop.history(BRANDS).ofUser("fay"),
                version ->
                    version.isRow() + " " + version.stored().event().values().get("user_id")))
        .containsExactly("false null", "true fay", "true fay");
  }

  @Test
  void anEventKeepsWhatItSawAndIsLookedUpOtherwise() throws Exception {
    Event first = shop.item("tea", "old", 1, 10);
    shop.write(ITEMS, first);
    // More versions than one page of a lookup holds.
    for (int i = 0; i < 20; i++) {
      shop.write(ITEMS, shop.item("tea", "new", 100 + i, 100 + i));
    }
    shop.write(
        CLICKS,
        shop.click("gil", "tea", 5),
        shop.click("gil", "tea", 10),
        shop.click("gil", "tea", 103),
        shop.click("gil", "tea", 200).withJoined(saw(first)),
        shop.click("gil", "tea", 201).withJoined(Map.of(join(BRANDS).id(), JoinedRow.NONE)),
        shop.click("gil", "tea", 202).withJoined(saw(shop.item("tea", "lost", 7, 11))));

    assertThat(list(shop.history(PRICES).ofUser("gil"), StoredShop::joined))
        .containsExactly(
            "lost null [items.price]",
            "null null []",
            "old 1 []",
            "new 103 []",
            "old 1 []",
            "null null []");
    assertThat(
            list(
                shop.history(PRICES).withoutLookups().ofUser("gil", START + 103, START + 201),
                StoredShop::joined))
        .containsExactly("old null []", "null null []");
    MissingHistory missing = new MissingHistory(PRICES);
    list(shop.history(PRICES).ofUser("gil"), event -> event).forEach(missing::observe);
    View view = PRICES.view("seen");
    assertThat(view.features())
        .map(feature -> missing.completeFrom(view, feature.measures().get(0)))
        .containsExactly(Long.MIN_VALUE, TimeWindow.NEVER);
  }

  @Test
  void aJoinThatIsWrittenLaterHasTheEventsTimestamp() throws Exception {
    shop.write(CLICKS, shop.click("hal", "mug", 10));
    StoredEvent stored = list(shop.store.events().rowsOf("hal"), row -> row).get(0);

    try (EventWriter writer = new EventWriter(shop.store, shop.targets, 1, WriteObserver.NONE)) {
      writer.writeJoined(stored.key(), stored.cellTimestamp(), saw(shop.item("mug", "late", 1, 1)));
      writer.flush();
    }

    assertThat(list(shop.history(BRANDS).ofUser("hal"), StoredShop::joined))
        .containsExactly("late []");
    assertThat(
            shop.store
                .reader(shop.store.names().events())
                .get(List.of(new Get(stored.key())))
                .get(0)
                .rawCells())
        .allMatch(cell -> cell.getTimestamp() == stored.cellTimestamp());
  }

  @Test
  void aDumpLosesToTheTopicAndToALaterDump(@TempDir Path folder) throws Exception {
    shop.write(ITEMS, shop.item("a", "topic", 1, 0));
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
              shop.settings,
              "backfill",
              sql,
              "--input=items=" + Files.writeString(folder.resolve(brand + ".jsonl"), rows));
      assertThat(result.err()).contains("Stored 2 versions of items");
    }

    try (FootfallClient client = FootfallClient.connect(shop.settings.asMap())) {
      assertThat(client.table("items").getAll(List.of("b", "none", "a")))
          .map(row -> row.map(found -> found.fields().get("brand")).orElse("no row"))
          .containsExactly("second", "no row", "topic");
    }
  }

  /** Most keys have up to two versions, and some have more than a shared scan reads in all. */
  @Test
  void manyKeysGiveTheirOwnVersionsHoweverManyTheirNeighboursHave() throws Exception {
    IntUnaryOperator versions = key -> key % 60 == 0 ? 200 : key % 25 == 0 ? 8 : key % 3;
    List<Event> written = new ArrayList<>();
    List<AsOf> questions = new ArrayList<>();
    List<Integer> prices = new ArrayList<>();
    for (int key = 0; key < 300; key++) {
      for (int price = 1; price <= versions.applyAsInt(key); price++) {
        written.add(shop.item("k" + key, "brand", 1_000 * key + price, price));
      }
      for (int time : key % 2 == 0 ? List.of(500, 0, 1, 500) : List.of(500)) {
        int newest = Math.min(time, versions.applyAsInt(key));
        questions.add(new AsOf("k" + key, START + time));
        prices.add(newest == 0 ? 0 : 1_000 * key + newest);
      }
    }
    shop.write(ITEMS, written.toArray(Event[]::new));
    KeyedHistory items =
        new KeyedHistory(shop.store.catalog().histories().of(new TableKey("main", ITEMS)));

    assertThat(
            shop.store.versions().find(questions, items, () -> Deadline.in(Duration.ofMinutes(1))))
        .map(
            found ->
                found.versions().isEmpty()
                    ? 0
                    : (Integer) found.versions().get(0).row().event().values().get("price"))
        .containsExactlyElementsOf(prices);
  }

  @Test
  void theCurrentRowIsServedByKey() throws Exception {
    shop.write(
        ORDERS,
        shop.order(6, "ivy", "paid", 2_000),
        shop.order(6, "ivy", "new", 1_000),
        shop.order(7, "ivy", "new", 0),
        deletion(shop.order(7, "ivy", "", 1)));
    String row =
        json(
            "{'id':6,'user_id':'ivy','event_type':'paid','version_time':'%1$s','meta:version_time':'%1$s'}"
                .formatted("2024-03-01T00:00:02Z"));

    CommandResult result =
        LocalCluster.run(shop.settings, "get", "--table=orders", "--json", "06", "7");

    assertThat(result.lines()).containsExactly(row);
    assertThat(result.err()).contains("orders has no row for 7");
    try (FootfallClient client = FootfallClient.connect(shop.settings.asMap());
        FootfallServer server =
            new FootfallServer(
                shop.settings, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null)) {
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
    shop.write(ORDERS, shop.order(8, "jo", "new", 1), shop.order(8, "kim", "paid", 2));
    shop.write(ITEMS, shop.item("8", "old", 1, 1), shop.item("8", "new", 2, 3));
    shop.write(CLICKS, shop.click("lee", "8", 2), shop.click("lee", "8", 3));
    VersionSweep sweep = new VersionSweep(shop.store);

    sweep.run("main", EventKey.range("8"), System.currentTimeMillis() + 179 * DAY);
    assertThat(list(shop.history(BRANDS).ofKey("8"), PastEvent::table)).hasSize(4);
    sweep.run("main", EventKey.range("8"), System.currentTimeMillis() + 181 * DAY);

    assertThat(list(shop.history(BRANDS).ofKey("8"), version -> version.time() - START))
        .containsExactly(2L, 3L);
    assertThat(shop.store.versions().ownedBy("jo")).isEmpty();
    assertThat(shop.store.versions().ownedBy("kim")).map(OwnerKey::key).containsExactly("8");
    assertThat(list(shop.history(BRANDS).ofUser("lee"), StoredShop::joined))
        .containsExactly("new []", "null [items.*]");
  }

  private static String fetch(HttpRequest.Builder request) throws Exception {
    return HttpClient.newHttpClient()
        .send(request.build(), HttpResponse.BodyHandlers.ofString())
        .body()
        .strip();
  }
}
