package dev.footfall.store;

import static dev.footfall.store.StoredShop.ORDERS;
import static dev.footfall.store.StoredShop.START;
import static dev.footfall.store.StoredShop.deletion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.UnavailableException;
import dev.footfall.admin.Installer;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FunctionJar;
import dev.footfall.schema.Profile;
import dev.footfall.serving.Answer;
import dev.footfall.serving.NotServedException;
import dev.footfall.serving.RequestService;
import dev.footfall.serving.ServedView;
import dev.footfall.serving.UnknownRequestViewException;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.SourceCell;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.writer.ProfileWriter;
import dev.footfall.writer.WriteObserver;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Answers requests from rows that the job's writers stored, with no job. Upgrades come last. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RequestInputsIT {
  private static final String VIEWS =
      """
      CREATE VIEW people AS
      SELECT user_id, COUNT(*) AS n, CHAR_LENGTH(user_id) + COUNT(*) AS sized, %s AS other
      FROM clicks GROUP BY user_id;
      CREATE TABLE asked (user_id STRING, id BIGINT) WITH ('connector' = 'footfall-request');
      CREATE VIEW person AS SELECT p.n, p.sized, p.other
      FROM asked r LEFT JOIN people p ON p.user_id = r.user_id;
      CREATE VIEW purchase AS SELECT o.loud, o.note, p.n
      FROM asked r LEFT JOIN orders o ON o.id = r.id LEFT JOIN people p ON p.user_id = o.user_id;
      """;

  private static final KeyGroupAssignment ALL = new KeyGroupAssignment("job", 0, 719, 1);
  private static final List<String> NOTICES = new CopyOnWriteArrayList<>();
  private static StoredShop shop;
  private static RequestService service;

  /** The orders are stored under a definition that has neither {@code loud} nor {@code note}. */
  @BeforeAll
  static void install() throws Exception {
    shop = new StoredShop();
    Definitions definitions = install("COUNT(item)", "", RequestInputsIT.class.getClassLoader());
    shop.store
        .revisions("main", "people")
        .recordRevision(0, ALL.lastGroup(), System.currentTimeMillis());
    write(definitions, "ann", 2L, 5L, 1L);
    write(definitions, "bob", 7L, 10L, 7L);
    long soon = System.currentTimeMillis() + Duration.ofMinutes(30).toMillis();
    IntStream.range(0, 3).forEach(table -> beat(table, soon));
    service = RequestService.open(shop.settings, NOTICES::add);
  }

  @AfterAll
  static void close() {
    service.close();
    shop.close();
  }

  @Test
  @Order(1)
  void aKeyWithNoRowHasTheValuesOverNoEvents() {
    Answer answer = ofUsers(service.view("person"), "nobody", "x".repeat(40_000), "ann", "", null);

    assertThat(rows(answer))
        .containsExactly(
            "[0, 6, 0]", "[0, 40000, 0]", "[2, 5, 1]", "[0, 0, 0]", "[null, null, null]");
    assertThat(statuses(answer, "people", "nobody")).containsOnly("UNKNOWN");
    assertThat(statuses(answer, "people", "ann")).containsOnly("PRESENT");
  }

  @Test
  @Order(1)
  void aDamagedCellIsNullAndReported() {
    Put damage =
        new Put(ProfileKeys.row(List.of("bob")))
            .addColumn(Bytes.toBytes("cf"), Bytes.toBytes("stat:sized"), Bytes.toBytes("ten"));
    shop.store.connection().getTable(shop.store.names().view("people")).put(damage).join();

    Answer answer = ofUsers(service.view("person"), "bob");

    assertThat(rows(answer)).containsExactly("[7, null, 7]");
    assertThat(statuses(answer, "people", "bob"))
        .containsExactly("PRESENT", "UNREADABLE", "PRESENT");
  }

  @Test
  @Order(1)
  void aKeyedTableGivesTheRowThatHoldsNowUnderItsPresentDefinition() throws Exception {
    shop.write(
        ORDERS,
        shop.order(1, "ann", "new", 1),
        shop.order(1, "ann", "paid','note':'gift", 2),
        at(System.currentTimeMillis() + StoredShop.DAY, shop.order(1, "ann", "future", 3)),
        shop.order(2, "ann", "new", 1),
        deletion(shop.order(2, "ann", "", 2)),
        shop.order(3, "gone", "new", 1),
        shop.order(4, "ann", "damaged", 1));
    shop.store
        .erasures()
        .append(
            new Erasure(
                Set.of(Erasures.hash("gone")), System.currentTimeMillis(), Set.of(), Set.of()));
    try (var stored = shop.store.versions().scan(EventKey.range("4"))) {
      Put damage =
          new Put(stored.findFirst().orElseThrow().key())
              .addColumn(SourceCell.NAME.family, SourceCell.NAME.qualifier, Bytes.toBytes("?"));
      shop.store.connection().getTable(shop.store.names().versions()).put(damage).join();
    }

    String none = "[null, null, null]";
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(rows(ofOrders(1, 2, 3, 4, 99)))
                    .containsExactly("[PAID, gift, 2]", none, none, none, none));
    assertThat(statuses(ofOrders(1, 2, 4), "orders", "2")).containsOnly("UNKNOWN");
    assertThat(statuses(ofOrders(1, 2, 4), "orders", "4")).containsOnly("UNREADABLE");
  }

  @Test
  @Order(2)
  void aKeyedTableThatIsBehindIsStale() {
    beat(ORDERS, 1);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(statuses(ofOrders(1), "orders", "1")).containsOnly("STALE"));
  }

  @Test
  @Order(1)
  void aMissedDeadlineAndAnUnknownViewThrow() {
    List<@Nullable Object[]> rows = List.<@Nullable Object[]>of(new Object[] {"ann", null});

    assertThatThrownBy(() -> service.view("person").answer(rows, Deadline.in(Duration.ZERO)))
        .isInstanceOf(UnavailableException.class);
    assertThatThrownBy(() -> service.view("people"))
        .isInstanceOf(UnknownRequestViewException.class)
        .hasMessageContaining("person, purchase");
  }

  @Test
  @Order(3)
  void aVersionThatDoesNotCompileLeavesTheOldOneWhichNeverMisreadsACell(@TempDir Path folder)
      throws Exception {
    ServedView old = service.view("person");
    String shouting =
        FunctionJar.DECLARATION + "CREATE VIEW shouted AS SELECT shout(user_id) AS s FROM asked;";
    URL[] jar = {FunctionJar.build(folder).toUri().toURL()};
    try (URLClassLoader code = new URLClassLoader(jar, getClass().getClassLoader())) {
      // A DOUBLE has as many bytes as the BIGINT that it replaces.
      write(install("COUNT(item) / 2e0", shouting, code), "ann", 3L, 6L, 0.5);
    }

    Answer answer = ofUsers(old, "ann");
    assertThat(rows(answer)).containsExactly("[3, 6, null]");
    assertThat(statuses(answer, "people", "ann")).endsWith("FILLING");
    assertThatThrownBy(() -> service.view("shouted"))
        .isInstanceOf(NotServedException.class)
        .hasMessageContaining("Shout");
    assertThat(service.view("person")).isSameAs(old);
    assertThat(service.isFailing()).isTrue();
    assertThat(NOTICES).singleElement().asString().contains("stay in use", "Shout");

    // Rolled back, the feature has its old meaning, but the cell is still the other definition's.
    install("COUNT(item)", "", getClass().getClassLoader());
    await().atMost(Duration.ofMinutes(1)).until(() -> !service.isFailing());
    await()
        .during(Duration.ofSeconds(2))
        .atMost(Duration.ofMinutes(1))
        .until(() -> statuses(ofUsers(old, "ann"), "people", "ann").get(2).equals("FILLING"));
  }

  @Test
  @Order(4)
  void anOldVersionReportsAViewAndAKeyedTableThatAreGone() {
    ServedView person = service.view("person");
    ServedView purchase = service.view("purchase");
    String text =
        StoredShop.SQL
            .formatted("COUNT(*)")
            .replaceAll("(?s)CREATE (TABLE orders|VIEW customers).*?;", "");
    Definitions rest =
        DefinitionCompiler.compile(text, "shop.sql", getClass().getClassLoader())
            .continuing(shop.store.catalog().manifest("main").orElseThrow());

    new Installer(shop.store).install(rest, List.of("customers", "people"), null);

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              Answer order = ask(purchase, Stream.<@Nullable Object[]>of(new Object[] {null, 1L}));
              assertThat(statuses(order, "orders", "1")).containsOnly("FILLING");
              assertThat(statuses(ofUsers(person, "ann"), "people", "ann")).containsOnly("FILLING");
              assertThat(service.views()).isEmpty();
            });
    assertThat(rows(ofUsers(person, "ann"))).containsExactly("[null, null, null]");
  }

  private static Definitions install(String other, String more, ClassLoader code) {
    String text =
        StoredShop.SQL
                .formatted("COUNT(*)")
                .replace(
                    "event_type STRING,",
                    "event_type STRING, note STRING, loud AS UPPER(event_type),")
            + VIEWS.formatted(other)
            + more;
    Definitions definitions =
        DefinitionCompiler.compile(text, "shop.sql", code)
            .continuing(shop.store.catalog().manifest("main").orElseThrow());
    new Installer(shop.store).install(definitions);
    return definitions;
  }

  private static void write(Definitions definitions, String user, Object... values)
      throws InterruptedException {
    try (ProfileWriter writer =
        new ProfileWriter(
            shop.store, "main", definitions.view("people").schema(), ALL, WriteObserver.NONE)) {
      writer.write(new Profile(List.of(user), START, values, null));
      writer.flush();
    }
  }

  private static Event at(long time, Event of) {
    return new Event(
        of.user(),
        of.type(),
        time,
        null,
        of.values(),
        Map.of(),
        null,
        of.position(),
        of.arrival(),
        of.firstOffset(),
        false,
        of.version(),
        Map.of());
  }

  private static void beat(int table, long at) {
    shop.store.catalog().recordHeartbeat("main", new Heartbeat(table, "t", 0, 100, at, at, at));
  }

  private static Answer ofUsers(ServedView view, @Nullable String... users) {
    return ask(view, Stream.of(users).map(user -> new Object[] {user, null}));
  }

  private static Answer ofOrders(long... ids) {
    return ask(
        service.view("purchase"), Arrays.stream(ids).mapToObj(id -> new Object[] {null, id}));
  }

  private static Answer ask(ServedView view, Stream<@Nullable Object[]> rows) {
    return view.answer(rows.toList(), Deadline.in(Duration.ofMinutes(1)));
  }

  private static List<String> rows(Answer answer) {
    return answer.rows().stream().map(Arrays::toString).toList();
  }

  private static List<String> statuses(Answer answer, String input, String key) {
    return answer.inputs().stream()
        .filter(row -> row.input().name().equals(input) && row.key().equals(List.of(key)))
        .flatMap(row -> Stream.of(row.statuses()).map(Enum::name))
        .toList();
  }
}
