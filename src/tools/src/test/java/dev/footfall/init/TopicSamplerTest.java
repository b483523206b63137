package dev.footfall.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.CsvOptions;
import java.util.List;
import org.junit.jupiter.api.Test;

class TopicSamplerTest {
  private static final Hints NO_HINTS = new Hints(null, null, null, null, null);

  @Test
  void csvFromSendHasTheNamesInItsHeader() {
    Sample sample = sample(record("buy;u1;1710064800").withColumns("action\ncustomer\nts"));
    Draft draft = Draft.of(sample, "shop.clicks", NO_HINTS);

    assertThat(draft.sql())
        .contains("'topic' = 'shop.clicks'", "'fields.user_id' = 'customer'")
        .doesNotContain("csv.header");
    assertThat(Trial.of(draft, sample, Settings.DEFAULTS).summary()).contains("accepts 1 of 1");
  }

  @Test
  void csvFromOtherProducersIsReadByPosition() {
    Sample sample = sample(record("u1|buy|1710064800\n"), record("u2|pv|1710064801\n"));
    Draft draft = Draft.of(sample, "clicks", NO_HINTS);

    assertThat(draft.sql()).contains("'csv.field-delimiter' = '|'", "the user is column_1");
    assertThat(Trial.of(draft, sample, Settings.DEFAULTS).summary()).contains("accepts 2 of 2");
  }

  @Test
  void aRecordMayBeAnArrayOfEvents() {
    Sample sample =
        sample(record("[{\"user\": 1, \"ts\": 1710064800}, {\"user\": 2, \"ts\": 1710064801}]"));
    Draft draft = Draft.of(sample, "clicks", NO_HINTS);

    assertThat(draft.sql()).contains("'events-in' = '$'", "from 2 events");
    assertThat(Trial.of(draft, sample, Settings.DEFAULTS).summary()).contains("accepts 1 of 1");
  }

  @Test
  void binaryRecordsAreNotTakenForCsv() {
    assertThatThrownBy(() -> sample(RawRecord.of(new byte[] {8, -106, ',', -1, ',', 1})))
        .hasMessageContaining("neither JSON objects nor CSV rows");
  }

  private static Sample sample(RawRecord... records) {
    return TopicSampler.of("clicks", List.of(records), CsvOptions.DEFAULTS, List.of());
  }

  private static RawRecord record(String text) {
    return RawRecord.of(text.getBytes(UTF_8));
  }
}
