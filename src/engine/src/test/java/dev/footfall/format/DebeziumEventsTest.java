package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Versions.bytes;
import static dev.footfall.format.Versions.inKafka;
import static dev.footfall.format.Versions.keyed;
import static dev.footfall.format.Versions.record;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumEventsTest {
  private static final EventTable ORDERS =
      table(Format.DEBEZIUM_JSON, Map.of(), column("user_id", ValueType.STRING));
  private static final EventTable TIMED =
      table(Format.DEBEZIUM_JSON, Map.of(), column("version_time", ValueType.INSTANT));

  private final Versions orders = new Versions(ORDERS);

  @Test
  void updateIsAVersionAtTheSourcesTimeWhateverBeforeHolds() {
    EventRow row =
        orders.row(
            "{'before':{'id':'junk'},'after':{'id':7,'user_id':'ann','note':'hi'},'source':{'ts_ms':500},'op':'u','ts_ms':900}");

    assertThat(summary(row)).isEqualTo("+7 at 500 FINAL");
    assertThat(row.cells()).containsExactly(7L, "ann");
    assertThat(row.type()).isEqualTo("orders");
    assertThat(row.version().owner()).isEqualTo("ann");
    assertThat(row.undeclared()).isEqualTo("{\"note\":\"hi\"}");
  }

  @Test
  void deletionKeepsOnlyItsKeyAndFallsBackOnKafkasKey() {
    String deletion = "{'before':%s,'after':null,'source':{'ts_ms':500},'op':'d'}";
    EventRow row = orders.row(deletion.formatted("{'id':7,'user_id':'ann','note':'hi'}"));
    byte[] empty = bytes(deletion.formatted("null"));

    assertThat(summary(row)).isEqualTo("-7 at 500 FINAL");
    assertThat(row.cells()).containsExactly(7L, null);
    assertThat(row.undeclared()).isNull();
    assertThat(row.version().owner()).isNull();
    assertThat(orders.row(inKafka(bytes("{'id':8}"), empty, 1)).user()).isEqualTo("8");
    assertThat(orders.rejection(RawRecord.of(empty))).contains("no id and no Kafka key");
  }

  @Test
  void keyColumnMayComeFromAKeyInAnEnvelope() {
    EventTable.Field id = new EventTable.Field("id", ValueType.INT, Metadata.KEY_FIELD + "id");
    Versions byKey = new Versions(keyed(Format.DEBEZIUM_JSON, Map.of(), List.of(id), "id"));
    byte[] key = bytes("{'schema':{'type':'struct'},'payload':{'id':8}}");

    assertThat(List.of("{'after':{},'op':'c'}", "{'before':{},'op':'d'}"))
        .extracting(json -> summary(byKey.row(inKafka(key, bytes(json), 5))))
        .containsExactly("+8 at 5 ARRIVAL", "-8 at 5 ARRIVAL");
  }

  @Test
  void snapshotRowHoldsForAllTimeUnlessItHasAVersionTime() {
    String snapshot = "{'after':{'id':7%s},'source':{'ts_ms':500},'op':'r'}";
    EventRow row = new Versions(TIMED).row(snapshot.formatted(""));

    assertThat(summary(row)).isEqualTo("+7 at 0 SNAPSHOT");
    assertThat(row.version().observedAt()).isEqualTo(500);
    assertThat(
            summary(
                new Versions(TIMED)
                    .row(snapshot.formatted(",'version_time':'1970-01-01T00:00:00.2Z'"))))
        .isEqualTo("+7 at 200 FINAL");
  }

  @ParameterizedTest
  @CsvSource({"1970-01-01T00:00:00.2Z,500", "1970-01-01T00:00:00.7Z,700", "junk,500"})
  void deletionIsNoEarlierThanTheRowThatItDeletes(String versionTime, long expected) {
    EventRow row =
        new Versions(TIMED)
            .row(
                "{'before':{'id':7,'version_time':'%s'},'source':{'ts_ms':500},'op':'d'}"
                    .formatted(versionTime));

    assertThat(summary(row)).isEqualTo("-7 at " + expected + " ARRIVAL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `'lsn':255` | `'lsn':256`
          `'lsn':255` | `'lsn':256.0`
          `'file':'b.999999','pos':900,'row':3` | `'file':'b.1000000','pos':4,'row':0`
          `'file':'b.000002','pos':90,'row':3` | `'file':'b.000002','pos':100,'row':0`
          `'file':'b.000002','pos':90,'row':9` | `'file':'b.000002','pos':90,'row':10`
          `'commit_lsn':'27:0009:05','change_lsn':'27:0008:09'` | `'commit_lsn':'27:000a:01','change_lsn':'27:0001:01'`
          `'commit_lsn':'27:9:5','change_lsn':'27:8:9','event_serial_no':1` | `'commit_lsn':'27:9:5','change_lsn':'27:8:9','event_serial_no':2`
          `'scn':'999'` | `'scn':'1000'`
          """)
  void earlierChangeThatIsSentAgainDoesNotWin(String earlier, String later) {
    String change = "{'after':{'id':7},'source':{'ts_ms':500,%s},'op':'u'}";
    byte[] first = orders.row(change.formatted(later)).version().order(500, new Position(0, 1));
    byte[] again = orders.row(change.formatted(earlier)).version().order(500, new Position(0, 2));

    assertThat(Arrays.compareUnsigned(again, first)).isNegative();
  }

  @ParameterizedTest
  @CsvSource({"u,9,0", "u,4,500", "r,5,500"})
  void snapshotAtTheNewestVersionsTimeIsPlacedByTheLog(String op, int lsn, long expected) {
    String change = "{'after':{'id':7},'source':{'ts_ms':500,'lsn':%s},'op':'%s'}";
    byte[] newest = orders.row(change.formatted(lsn, op)).version().order(500, new Position(3, 9));

    assertThat(orders.stored(change.formatted(5, "r")).timedAfter(newest).time())
        .isEqualTo(expected);
  }

  @Test
  void mySqlStatementThatWaitedForALockIsStillTheNewest() {
    String change = "{'after':{'id':7},'source':{'ts_ms':%s,'file':'b.1','pos':%s},'op':'u'}";
    byte[] holder = orders.stored(change.formatted(9000, 100)).order();
    Event waiter = orders.stored(change.formatted(8000, 200)).timedAfter(holder);

    assertThat(Arrays.compareUnsigned(waiter.order(), holder)).isPositive();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "{'ts_ms':5}",
        "{'schema':null,'payload':null}",
        "{'schema':{'type':'struct'},'payload':{'ts_ms':5}}",
        "{'op':'m','source':{'ts_ms':5},'message':{'prefix':'a'}}"
      })
  void recordThatChangesNoRowIsNeitherAVersionNorARejection(String json) {
    assertThat(orders.rows(record(json))).isEmpty();
    assertThat(orders.rows(record(json).asTextRow())).isEmpty();
  }

  @Test
  void tombstoneAddsNothingToItsDeletion() {
    assertThat(orders.rows(inKafka(bytes("{'id':7}"), null, 5))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'op':'t','source':{'ts_ms':5}} | Use DELETE in place of TRUNCATE
          {'id':7,'user_id':'ann'} | ExtractNewRecordState
          {'op':'u','after':null} | after, the changed row, is not an object
          {'op':'u','after':{'user_id':'ann'}} | the primary key: id is missing
          {'op':'x','after':{'id':7}} | is not one of Debezium's operations
          {'op':'u','after':{'id':7},'source':{'ts_ms':1710029101000}} | more than 5 minutes
          {'op':'u','after':{'id':7} | the JSON is cut short
          """)
  void wrongRecordIsRejectedWithItsCause(String json, String cause) {
    assertThat(orders.rejection(json)).contains(cause);
  }

  @Test
  void rowsOwnTimeMayBeNullOrInTheFuture() {
    Versions own =
        new Versions(
            table(Format.DEBEZIUM_JSON, Map.of(), column("event_time", ValueType.INSTANT)));
    String change = "{'after':{'id':7,'event_time':%s},'source':{'ts_ms':500},'op':'c'}";

    assertThat(own.row(change.formatted("null")).cells()[1]).isNull();
    assertThat(own.row(change.formatted("'2999-01-01T00:00:00Z'")).time()).isEqualTo(500);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'__debezium_unavailable_value'",
        "['__debezium_unavailable_value']",
        "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
        "{'__debezium_unavailable_value':'__debezium_unavailable_value'}",
        "[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]"
      })
  void largeValueThatDidNotChangeIsTakenFromThePreviousVersion(String placeholder) {
    EventTable table =
        table(
            Format.DEBEZIUM_JSON,
            Map.of(),
            column("doc", ValueType.STRING),
            new EventTable.Field("size", ValueType.INT, "doc.size"),
            column("docs", ValueType.STRING));
    EventRow row =
        new Versions(table)
            .row("{'after':{'id':7,'doc':%s,'docs':'x'},'op':'u'}".formatted(placeholder));

    assertThat(row.cells()).containsExactly(7L, null, null, "x");
    assertThat(row.version().unchanged()).containsExactlyInAnyOrder("doc", "size");
  }

  @Test
  void insertionThatLeavesOutAValueNeedsItsFormerKey() {
    assertThat(
            orders.rejection(
                "{'after':{'id':7,'user_id':'__debezium_unavailable_value'},'op':'c'}"))
        .contains("new primary key", "user_id", "__debezium.oldkey", "REPLICA IDENTITY FULL");
  }

  @Test
  void changeLogNeedsAPrimaryKey() {
    EventTable keyless = keyed(Format.DEBEZIUM_JSON, Map.of(), ORDERS.fields());

    assertThatThrownBy(() -> EventOptions.check(keyless))
        .hasMessageContaining("needs PRIMARY KEY (...) NOT ENFORCED");
  }
}
