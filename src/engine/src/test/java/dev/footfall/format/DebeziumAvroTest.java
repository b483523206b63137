package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.avro;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.framed;
import static dev.footfall.format.Producers.readAvro;
import static dev.footfall.format.Producers.schema;
import static dev.footfall.format.Versions.CODE;
import static dev.footfall.format.Versions.bytes;
import static dev.footfall.format.Versions.inKafka;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

public class DebeziumAvroTest {
  private static final String VALUE =
      """
      {'type':'record','name':'Value','fields':[
        {'name':'id','type':'long'},
        {'name':'made','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}},
        {'name':'day','type':{'type':'int','connect.name':'io.debezium.time.Date'}},
        {'name':'total','type':{'type':'bytes','logicalType':'decimal','precision':10,'scale':2,
          'connect.name':'org.apache.kafka.connect.data.Decimal'}},
        {'name':'rate','type':{'type':'record','name':'VariableScaleDecimal',
          'namespace':'io.debezium.data',
          'fields':[{'name':'scale','type':'int'},{'name':'value','type':'bytes'}]}}]}""";
  private static final String SOURCE =
      """
      {'type':'record','name':'Source','namespace':'io.debezium.connector.postgresql','fields':[
        {'name':'connector','type':'string'},{'name':'db','type':'string'},
        {'name':'ts_ms','type':'long'},{'name':'lsn','type':['null','long'],'default':null}]}""";

  /** The schema that Confluent's converter registers for a PostgreSQL table. */
  public static final String ENVELOPE =
      """
      {'type':'record','name':'Envelope','fields':[
        {'name':'before','type':['null',%s],'default':null},
        {'name':'after','type':['null','Value'],'default':null},
        {'name':'source','type':%s},{'name':'op','type':'string'}]}"""
          .formatted(VALUE, SOURCE)
          .replace('\'', '"');

  private static final String ROW =
      "{'Value':{'id':7,'made':1529507596945104,'day':17702,'total':'\\u0027B','rate':{'scale':3,'value':'AB'}}}";
  private static final String FROM =
      "'source':{'connector':'postgresql','db':'a','ts_ms':500,'lsn':{'long':9}}";
  public static final String INSERTION = "'before':null,'after':" + ROW + "," + FROM + ",'op':'c'";
  public static final String CELLS = "[7, 2018-06-20T07:13:16.945Z, 2018-06-20, 100.50, 16.706]";

  private StandInRegistry registry;
  private EventTable orders;

  public static EventTable orders(String url) {
    return table(
        Format.DEBEZIUM_AVRO_CONFLUENT,
        Map.of(FormatOptions.URL, url),
        column("made", ValueType.INSTANT),
        column("day", ValueType.of(Kind.DATE)),
        column("total", ValueType.decimal(10, 2)),
        column("rate", ValueType.DOUBLE));
  }

  @BeforeEach
  void start() throws IOException {
    registry = new StandInRegistry();
    orders = orders(registry.url());
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void connectTypesAreReadFromTheSchema() throws IOException {
    EventRow row = new Versions(orders).row(RawRecord.of(produce(INSERTION)));

    assertThat(summary(row)).isEqualTo("+7 at 500 FINAL");
    assertThat(Arrays.toString(row.cells())).isEqualTo(CELLS);
  }

  @Test
  void deletionWithNoRowReadsAnAvroKeyFromTheSameRegistry() throws IOException {
    String schema = schema(field("id", "'long'"));
    byte[] key = framed(registry.register("t-key", schema), avro(schema, "'id':8"));
    byte[] value = produce("'before':null,'after':null," + FROM + ",'op':'d'");

    assertThat(summary(new Versions(orders).row(inKafka(key, value, 1))))
        .isEqualTo("-8 at 500 FINAL");
  }

  @Test
  void dumpsRowIsSentInTheConnectorsOwnSchema() throws IOException {
    registry.register("t-value", ENVELOPE);
    RawRecord sent =
        send(
            "{'id':7,'made':'2018-06-20T07:13:16.945Z','day':'2018-06-20','total':'1500','rate':0.5}");

    assertThat(readAvro(ENVELOPE, sent.value(), 5))
        .contains("'id': 7, 'made': 1529507596945000, 'day': 17702", "'op': 'c'");
    assertThat(summary(new Versions(orders).row(sent))).isEqualTo("+7 at 0 FINAL");
  }

  @Test
  void changesAreSentInADerivedSchemaIfTheSubjectHasNone() {
    String source = "'source':{'ts_ms':500,'lsn':9}";
    EventRow update =
        new Versions(orders).row(send("{'after':{'id':7,'day':17702}," + source + ",'op':'u'}"));

    assertThat(Arrays.toString(update.cells())).isEqualTo("[7, null, 2018-06-20, null, null]");
    assertThat(update.version().sequence()).isNotEmpty();
    assertThat(
            summary(new Versions(orders).row(send("{'before':{'id':7}," + source + ",'op':'d'}"))))
        .isEqualTo("-7 at 500 FINAL");
  }

  private RawRecord send(String json) {
    RawRecord line = new RawRecord(bytes(json), "orders.jsonl:1", null).asTextRow();
    return new VersionEncoder(orders, CODE).encode(line, new Versions(orders).rows(line)).get(0);
  }

  private byte[] produce(String fields) throws IOException {
    return framed(registry.register("t-value", ENVELOPE), avro(ENVELOPE, fields));
  }
}
