package dev.footfall.writer;

import static dev.footfall.event.Samples.CITY;
import static dev.footfall.event.Samples.COUNT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.Installer;
import dev.footfall.config.Settings;
import dev.footfall.feature.SampleViews;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.KeyGroupAssignment;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WritersIT {
  private static final ViewSchema VIEW = SampleViews.profile(COUNT, CITY).schema();
  private static final KeyGroupAssignment ALL = new KeyGroupAssignment("first", 0, 719, 1);
  private static final KeyGroupAssignment HALF = new KeyGroupAssignment("second", 0, 359, 2);
  private static Store store;

  private final RecordingObserver observed = new RecordingObserver();

  @BeforeAll
  static void install() {
    Settings settings = LocalCluster.settings(Service.HBASE);
    store = Store.open(settings.with(Map.of("hbase.client.keyvalue.maxsize", "0")));
    new Installer(store).install(SampleViews.definitions("main", SampleViews.profile(COUNT, CITY)));
  }

  @AfterAll
  static void close() {
    store.close();
  }

  @Test
  void theLastWriteWinsAndUnchangedCellsStay() throws InterruptedException {
    try (ProfileWriter writer = new ProfileWriter(store, "main", VIEW, ALL, observed)) {
      writer.write(fullRow("hot", 0, "Oslo"));
      await().until(() -> observed.written.get() == 1);
      BitSet count = BitSet.valueOf(new long[] {1});
      for (long n = 1; n <= 50_000; n++) {
        writer.write(new Profile(List.of("hot"), n, new Object[] {n, "unwritten"}, count));
      }
      writer.flush();
      assertThat(stored("hot")).containsExactly(50_000L, "Oslo");
    }
  }

  @Test
  void nullReplacesAnEmptyStringInTheSameBatchOrALaterOne() throws InterruptedException {
    try (ProfileWriter writer = new ProfileWriter(store, "main", VIEW, ALL, observed)) {
      writer.write(fullRow("later", 1, ""));
      writer.flush();
      assertThat(stored("later")).containsExactly(1L, "");
      writer.write(fullRow("later", 2, null));
      writer.write(fullRow("merged", 1, ""));
      writer.write(fullRow("merged", 2, null));
      writer.flush();
    }
    assertThat(stored("later")).containsExactly(2L, null);
    assertThat(stored("merged")).containsExactly(2L, null);
  }

  @Test
  void aCellThatTheServerRefusesBecomesNull() throws InterruptedException {
    try (ProfileWriter writer = new ProfileWriter(store, "main", VIEW, ALL, observed)) {
      writer.write(fullRow("large", 1, "x".repeat(11 << 20)));
      writer.write(fullRow("k".repeat(40_000), 1, "Rome"));
      writer.flush();
    }
    assertThat(stored("large")).containsExactly(1L, null);
    assertThat(observed.oversized).hasValue(2);
  }

  @Test
  void writesAreRetriedUntilADisabledTableIsEnabled() throws InterruptedException {
    TableName table = store.names().view(VIEW.name());
    try (ProfileWriter writer = new ProfileWriter(store, "main", VIEW, ALL, observed)) {
      store.connection().getAdmin().disableTable(table).join();
      writer.write(fullRow("patient", 5, "Oslo"));
      await().atMost(Duration.ofMinutes(1)).until(() -> observed.retried.get() > 0);
      writer.write(fullRow("patient", 4, "Rome"));
      store.connection().getAdmin().enableTable(table).join();
      writer.flush();
    }
    assertThat(stored("patient")).containsExactly(4L, "Rome");
  }

  @Test
  void theErrorForAMissingTableNamesIt() throws InterruptedException {
    ViewSchema absent = new ViewSchema("absent", VIEW.keys(), VIEW.features());
    try (ProfileWriter writer = new ProfileWriter(store, "main", absent, ALL, observed)) {
      writer.write(fullRow("u", 1, "Oslo"));
      assertThatThrownBy(writer::flush).hasMessageContainingAll("absent", "does not exist");
      assertThat(observed.failed).hasValue(1);
    }
  }

  @Test
  void aLiveLeaseIsNotTaken() {
    try (LeasedTimestamps first =
        LeasedTimestamps.acquire(lease("live", ALL), 0, observed::failed)) {
      assertThatThrownBy(lease("live", HALF)::acquire).hasMessageContaining("Job first is already");
      await().until(first::next, OptionalLong::isPresent);
    }
  }

  @Test
  void aNewWriterStartsAboveAStalledWriterWhoseClockRanAhead() {
    long ceiling = System.currentTimeMillis() + 3_600_000;
    LeaseCell frozen = lease("frozen", ALL);
    frozen.acquire();
    frozen.update(lease -> lease.renewedTo(ceiling));
    try (LeasedTimestamps next =
        LeasedTimestamps.acquire(lease("frozen", HALF), 0, observed::failed)) {
      assertThat(await().until(next::next, OptionalLong::isPresent).getAsLong())
          .isGreaterThan(ceiling);
      assertThat(frozen.update(lease -> lease.renewedTo(ceiling + 1))).isFalse();
    }
  }

  private static LeaseCell lease(String pipeline, KeyGroupAssignment assignment) {
    return new LeaseCell(store.meta(), pipeline, VIEW.name(), assignment, Duration.ofSeconds(2));
  }

  private static Profile fullRow(String user, long count, String city) {
    return new Profile(List.of(user), 1, new Object[] {count, city}, null);
  }

  private static Object[] stored(String user) {
    return store.profiles(VIEW).get(List.of(List.of(user))).get(0).orElseThrow().values();
  }
}
