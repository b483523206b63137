package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Versions.CODE;
import static dev.footfall.format.Versions.record;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CanalTest {
  private static final EventTable ORDERS =
      table(
          Format.CANAL_JSON,
          Map.of(FormatOptions.CANAL_DATABASES, "shop_\\d+", FormatOptions.CANAL_TABLES, "orders"),
          column("total", ValueType.decimal(10, 2)),
          column("paid", ValueType.INSTANT));
  private static final String UPDATE =
      message(
          "'type':'UPDATE','data':[{'id':'1','total':'1500'},{'id':'3'},{'id':'4'}],'old':[{'total':'9'},{'id':'2'},{'id':'4'}]");

  private final Versions orders = new Versions(ORDERS);

  @Test
  void messageHoldsSeveralRowsWhoseValuesAreText() {
    List<EventRow> rows =
        orders.rows(
            record(
                message(
                    "'type':'INSERT','data':[{'id':'1','total':'1500','paid':'2024-03-01 08:00:00'},{'id':'2','paid':'0000-00-00 00:00:00'}]")));

    assertThat(rows)
        .extracting(row -> Arrays.toString(row.cells()))
        .containsExactly("[1, 1500.00, 2024-03-01T00:00:00Z]", "[2, null, null]");
  }

  @Test
  void updateOfAKeyDeletesTheOldKey() {
    assertThat(orders.rows(record(UPDATE)))
        .extracting(Versions::summary)
        .containsExactly(
            "+1 at 5000 FINAL", "-2 at 5000 FINAL", "+3 at 5000 FINAL", "+4 at 5000 FINAL");
  }

  @Test
  void deletionReadsOnlyItsKey() {
    assertThat(summary(orders.row(message("'type':'DELETE','data':[{'id':'1','total':'junk'}]"))))
        .isEqualTo("-1 at 5000 FINAL");
  }

  @Test
  void statementsAndOtherTablesAreSkipped() {
    String truncate = message("'type':'TRUNCATE','data':null").replace("false", "true");

    assertThat(
            List.of(
                truncate.replace("TRUNCATE", "ALTER"),
                message("'type':'QUERY','data':null"),
                truncate.replace("'orders'", "'orders_old'"),
                UPDATE.replace("shop_1", "shop_a")))
        .allSatisfy(json -> assertThat(orders.rows(record(json))).isEmpty());
    assertThat(orders.rejection(truncate)).contains("truncated");
  }

  @Test
  void oneWrongRowRejectsTheMessage() {
    assertThat(orders.rejection(message("'type':'INSERT','data':[{'id':'1'},{'id':'x'}]")))
        .startsWith("wrong_type: row 2 of 2: id: ");
  }

  @Test
  void eachRowIsSentUnderItsOwnKey() {
    RawRecord line = record(UPDATE).asTextRow();
    List<RawRecord> sent = new VersionEncoder(ORDERS, CODE).encode(line, orders.rows(line));

    assertThat(sent)
        .extracting(it -> new String(it.envelope().key(), UTF_8) + ": " + summary(orders.row(it)))
        .containsExactly(
            "1: +1 at 5000 FINAL",
            "2: -2 at 5000 FINAL",
            "3: +3 at 5000 FINAL",
            "4: +4 at 5000 FINAL");
  }

  private static String message(String fields) {
    return "{%s,'database':'shop_1','table':'orders','es':5000,'ts':6000,'isDdl':false}"
        .formatted(fields);
  }
}
