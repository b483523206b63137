package dev.footfall.store.meta;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ColumnOwnershipTest {
  private static final String OF_LAYOUT_ONE =
      """
      {"pipeline":"main","view":{"name":"people","keys":[],"features":[]},"key":["user_id"],
       "revision":1,"meanings":{"stat:n":{"fingerprint":"f","measures":[],"revision":1,"above":0}},
       "retired":{},"ownInstant":false,"userColumn":0%s}
      """;

  @Test
  void aRecordOfAnEarlierReleaseDelaysNoWriter() throws Exception {
    ColumnOwnership stored = read("");

    assertThat(stored.owns("stat:n")).isTrue();
    assertThat(stored.noticeLeft()).isZero();
  }

  @Test
  void aWriterWhoseClockIsBehindWaitsNoLongerThanTheNotice() throws Exception {
    long ahead = System.currentTimeMillis() + Duration.ofHours(1).toMillis();

    assertThat(read(",\"replacedAt\":" + ahead).noticeLeft()).isEqualTo(4_000);
  }

  private static ColumnOwnership read(String more) throws JsonProcessingException {
    return MetaTable.JSON.readValue(OF_LAYOUT_ONE.formatted(more), ColumnOwnership.class);
  }
}
