package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Tag;

/**
 * Tests changes to how records are parsed. Stored events must keep what was sent, however the
 * definitions parsed it at the time.
 */
@Tag("long")
class ReadingChangesIT extends OnePipeline {
  @ConcurrentTest
  void theFieldsOfARowMatchByName() throws Exception {
    pipeline.columns = "user_id STRING, box ROW<width INT, height INT>, lid ROW<width INT>";
    pipeline.startWith(
        event(hoursAgo(1), "'box':{'width':3,'height':40},'lid':{'width':5,'depth':6}"));

    pipeline.columns =
        "user_id STRING, box ROW<height INT, width INT>, lid ROW<width INT, depth INT>";
    pipeline.features +=
        ", SUM(box.width) AS box_width, SUM(lid.width) AS lid_width, SUM(lid.depth) AS lid_depth";
    pipeline.upgrade();

    pipeline.expect(ANN, "n=1", "box_width=3", "lid_width=5", "lid_depth=6");
  }

  @ConcurrentTest
  void aColumnWithANewTypeHasItsValuesAsTheyWereSent() throws Exception {
    pipeline.columns = "user_id STRING, zip INT, price DECIMAL(10, 0)";
    pipeline.features = "LAST_VALUE(zip) AS last_zip, SUM(price) AS spend";
    pipeline.startWith(event(hoursAgo(1), "'zip':'01234','price':9.99"));

    pipeline.columns = "user_id STRING, zip STRING, price DECIMAL(10, 2)";
    pipeline.upgrade();

    pipeline.expect(ANN, "last_zip=01234", "spend=9.99");
    assertThat(pipeline.incomplete(ANN)).isEmpty();
  }

  @ConcurrentTest
  void aCorrectedDecimalSeparatorChangesTheFeaturesThatReadNumbers() throws Exception {
    pipeline.columns = "user_id STRING, weight DECIMAL(10, 3)";
    pipeline.features = "SUM(weight) AS total";
    pipeline.options.put("decimal-separator", ".");
    pipeline.startWith(event(hoursAgo(1), "'weight':'1,234'"));

    pipeline.options.put("decimal-separator", ",");
    assertThat(pipeline.plan()).containsExactly("stat:total changed");
    pipeline.upgrade();
    topic.send(event(hoursAgo(1), "'weight':'2,001'"));

    pipeline.expect(ANN, "total=3.235");
  }

  @ConcurrentTest
  void aCorrectedTimeFormatMovesTheStoredEventsInTime() throws Exception {
    pipeline.features = "COUNT(*) AS n, MAX(event_time) AS last_seen";
    pipeline.options.put("event-time.format", "M/d/yyyy H:mm");
    pipeline.startWith(event("3/4/2024 10:00", "'amount':70"));

    pipeline.options.put("event-time.format", "d/M/yyyy H:mm");
    assertThat(pipeline.plan()).contains("stat:last_seen changed");
    pipeline.upgrade();

    pipeline.expect(ANN, "n=1", "last_seen=2024-04-03T10:00:00Z");
  }

  @ConcurrentTest
  void aColumnThatFollowsARenamedFieldKeepsItsOldValues() throws Exception {
    pipeline.columns = "user_id STRING, price INT";
    pipeline.features = "SUM(price) AS spend";
    pipeline.startWith(event(hoursAgo(2), "'price':70"));

    pipeline.options.put("fields.price", "cost");
    pipeline.features += ", MAX(price) AS dearest";
    pipeline.upgrade();
    topic.send(event(hoursAgo(1), "'cost':5"));

    pipeline.expect(ANN, "spend=75", "dearest=70");
    pipeline.stop();
    assertThat(pipeline.refusal("run", "--detach", "--fresh")).contains("price");
  }

  @ConcurrentTest
  void csvRecordsKeepTheirValuesWhenColumnsAreSwappedOrAppended() throws Exception {
    pipeline.options.put("format", "csv");
    pipeline.columns = "user_id STRING, price INT, quantity INT";
    pipeline.features = "SUM(price) AS spend, SUM(quantity) AS items";
    pipeline.load(
        "event_type,event_time,user_id,price,quantity", "buy," + hoursAgo(1) + ",ann,70,2");

    pipeline.columns = "user_id STRING, quantity INT, price INT";
    pipeline.start("--fresh");
    pipeline.expect(ANN, "spend=70", "items=2");

    pipeline.stop();
    pipeline.columns += ", coupon STRING";
    pipeline.features += ", COUNT(*) AS n";
    pipeline.start("--fresh");
    pipeline.expect(ANN, "n=1", "spend=70", "items=2");
  }

  @ConcurrentTest
  void aReplayOfATopicWithProducerTimestampsKeepsArrivalTimes() throws Exception {
    pipeline.topic = environment.topic(1, Map.of("message.timestamp.type", "CreateTime"));
    pipeline.startWith(purchases(70));
    String arrival = pipeline.events(ANN).get(0).get("meta:arrival").asText();
    pipeline.stop();

    pipeline.start("--fresh");
    pipeline.catchUp();

    assertThat(pipeline.events(ANN))
        .map(event -> event.get("meta:arrival").asText())
        .containsExactly(arrival);
  }
}
