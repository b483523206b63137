package dev.footfall.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.ImportedColumns;
import dev.footfall.admin.Installer;
import dev.footfall.batch.load.ImportWriter;
import dev.footfall.config.Settings;
import dev.footfall.event.Samples;
import dev.footfall.feature.SampleViews;
import dev.footfall.feature.View;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorRows;
import dev.footfall.store.mirror.MirrorRows.Verdict;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.testing.TestRedis;
import dev.footfall.value.ValueType;
import dev.footfall.writer.ProfileWriter;
import dev.footfall.writer.WriteObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Checks that Redis says what HBase says after each kind of write that a view's sink makes. */
@Tag("slow")
@SuppressWarnings("NullAway.Init")
class MirrorWritingIT {
  private static final View VIEW = SampleViews.profile(Samples.COUNT, Samples.CITY);
  private static final KeyGroupAssignment ALL = new KeyGroupAssignment("job", 0, 719, 1);
  private static final String MAIN = "main";

  private TestRedis redis;
  private Store plain;
  private Store store;

  @BeforeEach
  void start() throws Exception {
    redis = TestRedis.start();
    Settings settings =
        LocalCluster.settings(Service.HBASE)
            .with(Map.of("footfall.table.regions", "1", "hbase.client.keyvalue.maxsize", "10000"));
    plain = Store.open(settings);
    store =
        Store.open(
            settings.with(
                Map.of("footfall.mirror.url", redis.url(), "footfall.mirror.views", VIEW.name())));
    new Installer(store).install(SampleViews.definitions(MAIN, VIEW));
  }

  @AfterEach
  void stop() throws Exception {
    store.close();
    plain.close();
    redis.close();
  }

  @Test
  void copiedAndLiveRowsSayWhatHbaseSaysAndAStopKeepsThem() throws Exception {
    try (ProfileWriter earlier = writer(plain, MAIN, VIEW)) {
      for (int user = 0; user < 2_100; user++) {
        earlier.write(row("u" + user, user, user == 0 ? "" : null));
      }
      earlier.flush();
    }
    Put damage = new Put(ProfileKeys.row(List.of("u3")));
    damage.addColumn(Bytes.toBytes("cf"), Bytes.toBytes("stat:n"), new byte[3]);
    store.connection().getTable(store.names().view(VIEW.name())).put(damage).join();
    try (ProfileWriter writer = writer(store, MAIN, VIEW)) {
      eventually(() -> assertThat(read(MAIN, "nobody")).isEqualTo("ABSENT"));
      assertThat(read(MAIN, "u0")).isEqualTo("[0, ]");
      assertThat(read(MAIN, "u3")).isEqualTo("UNKNOWN");
      assertThat(read(MAIN, "u2099")).isEqualTo("[2099, null]");
      assertThat(writer.mirrorMetrics().orElseThrow().rowsCopied()).isEqualTo(2_100);

      writer.write(Profile.deletion(List.of("u1")));
      writer.write(new Profile(List.of("u2"), 0, new Object[2], null, Profile.NO_EVENT, true));
      writer.write(row("kept", 1, "Ely"));
      writer.write(countOnly("kept", 2, "Ely"));
      writer.write(Profile.deletion(List.of("kept")));
      writer.write(row("large", 1, "x".repeat(20_000)));
      writer.write(row("k".repeat(33_000), 1, "Ely"));
      writer.flush();
      writer.write(Profile.deletion(List.of("kept")));
      writer.write(countOnly("large", 2, "x".repeat(20_000)));
      writer.flush();
    }
    assertThat(read(MAIN, "u0")).isEqualTo("UNKNOWN");
    try (ProfileWriter next = writer(store, MAIN, VIEW)) {
      eventually(() -> assertThat(read(MAIN, "kept")).isEqualTo("[2, Ely]"));
      assertThat(read(MAIN, "u1")).isIn("UNKNOWN", "ABSENT");
      assertThat(read(MAIN, "u2")).isEqualTo("ABSENT");
      assertThat(read(MAIN, "large")).isEqualTo("UNKNOWN");
      assertThat(read(MAIN, "k".repeat(33_000))).isEqualTo("ABSENT");
      assertThat(next.mirrorMetrics().orElseThrow().generations()).isZero();
    }
  }

  @Test
  void eachOwnerHasItsOwnRowsWhichGoWhenTheViewIsNoLongerMirrored() throws Exception {
    View second = SampleViews.profile(new Column("stat:m", ValueType.BIGINT));
    new Installer(store).install(SampleViews.definitions("second", second));
    View ages = SampleViews.profile(new Column("base:age", ValueType.INT));
    new ImportedColumns(store, VIEW.name()).change(ages.schema().features(), List.of());
    try (ImportWriter imported = new ImportWriter(plain, ages.schema(), null)) {
      imported.write(List.of("ann"), new Object[] {30});
      imported.finish();
    }
    importLongAgo(ages, "old");
    try (ProfileWriter writer = writer(store, MAIN, VIEW);
        ProfileWriter unmirrored = writer(plain, "second", second)) {
      writer.write(row("ann", 1, "Ely"));
      eventually(() -> assertThat(read(ColumnOwnership.IMPORT, "bob")).isEqualTo("ABSENT"));
      assertThat(read(ColumnOwnership.IMPORT, "ann")).isEqualTo("[30]");
      assertThat(read(ColumnOwnership.IMPORT, "old")).isEqualTo("UNKNOWN");
      eventually(() -> assertThat(read(MAIN, "ann")).isEqualTo("[1, Ely]"));
      assertThat(record().pipelines()).containsExactly(MAIN);
      assertThat(unmirrored.mirrorMetrics()).isEmpty();
    }
    Settings without = store.settings().with(Map.of("footfall.mirror.views", ""));
    try (Store later = Store.open(without);
        ProfileWriter unused = writer(later, MAIN, VIEW)) {
      assertThat(record().serves(MAIN)).isFalse();
      eventually(() -> assertThat(redis.call(Jedis::dbSize)).isZero());
    }
  }

  @Test
  void aPageOfTheCopyIsShortEvenIfItsOwnerHasFewRows() throws Exception {
    View ages = SampleViews.profile(new Column("base:age", ValueType.INT));
    new ImportedColumns(store, VIEW.name()).change(ages.schema().features(), List.of());
    importLongAgo(ages, "u0");
    long before = System.currentTimeMillis();
    try (ProfileWriter writer = writer(plain, MAIN, VIEW)) {
      for (int user = 0; user < 2_100; user++) {
        writer.write(row("u" + user, user, null));
      }
      writer.flush();
    }
    ColumnOwnership imports = owner(ColumnOwnership.IMPORT);
    StoredRows source =
        new StoredRows(store, imports, new RowEncoder(imports, Duration.ofDays(60)));
    List<ScanPage<EncodedRow>> pages = new ArrayList<>();
    KeyRange rest = KeyRange.ALL;
    while (rest != null) {
      ScanPage<EncodedRow> page = source.firstOf(rest);
      pages.add(page);
      rest = page.rest();
    }
    assertThat(pages).map(ScanPage::rowsRead).containsExactly(1_000, 1_000, 100);
    List<EncodedRow> rows = pages.stream().flatMap(page -> page.items().stream()).toList();
    assertThat(rows).map(EncodedRow::key).containsExactly(List.of("u0"));
    assertThat(rows.get(0).timestamp()).isLessThan(before);
  }

  /** Stores an imported cell that will expire within a day, unless a job renews it. */
  private void importLongAgo(View columns, String user) {
    ProfileRows rows =
        new ProfileRows(columns.schema(), List.of(owner(ColumnOwnership.IMPORT)), Map.of(), false);
    long then = System.currentTimeMillis() - Duration.ofDays(59).toMillis();
    Put put = rows.encode(new Profile(List.of(user), 0, new Object[] {1}, null)).toPut(then);
    store.connection().getTable(store.names().view(VIEW.name())).put(put).join();
  }

  /** Returns the owner's values in Redis, or else the verdict. */
  private String read(String owner, String user) {
    MirrorKeys keys = new MirrorKeys(record(), owner);
    List<byte[]> got = redis.call(at -> at.mget(keys.gate(0), keys.row(0, List.of(user))));
    Gate gate = Gate.decode(got.get(0));
    ColumnOwnership columns = owner(owner);
    MirrorRows rows = new MirrorRows(columns);
    Verdict verdict = gate == null ? Verdict.UNKNOWN : rows.judge(got.get(1), gate);
    if (verdict != Verdict.PRESENT) {
      return verdict.name();
    }
    Object[] values = new Object[columns.meanings().size()];
    var unused = rows.decode(got.get(1), rows.placesIn(columns.view().features()), values);
    return Arrays.toString(values);
  }

  private ColumnOwnership owner(String name) {
    return store.catalog().ownership().of(name, VIEW.name()).orElseThrow();
  }

  private MirroredView record() {
    return store.catalog().mirrors().of(VIEW.name()).orElseThrow();
  }

  private static ProfileWriter writer(Store store, String pipeline, View view) {
    return new ProfileWriter(store, pipeline, view.schema(), ALL, WriteObserver.NONE);
  }

  private static Profile row(String user, long count, @Nullable String city) {
    return new Profile(List.of(user), 0, new Object[] {count, city}, null);
  }

  private static Profile countOnly(String user, long count, String city) {
    return new Profile(
        List.of(user), 0, new Object[] {count, city}, BitSet.valueOf(new long[] {1}));
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(assertion);
  }
}
