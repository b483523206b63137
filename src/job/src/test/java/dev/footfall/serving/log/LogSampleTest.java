package dev.footfall.serving.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.footfall.serving.Answer;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LogSampleTest {
  private final List<byte @Nullable []> log = new ArrayList<>();
  private final List<LoggedRequest> read = new ArrayList<>();

  static Stream<Arguments> values() {
    return Stream.of(
        arguments(ValueType.BOOLEAN, true),
        arguments(ValueType.of(Kind.TINYINT), (byte) -128),
        arguments(ValueType.of(Kind.SMALLINT), (short) 32_767),
        arguments(ValueType.INT, null),
        arguments(ValueType.BIGINT, Long.MIN_VALUE + 1),
        arguments(ValueType.of(Kind.FLOAT), 0.1f),
        arguments(
            ValueType.array(ValueType.DOUBLE),
            Arrays.asList(-0.0, Double.MIN_VALUE, 0.1 + 0.2, Double.NaN, -1 / 0.0, null)),
        arguments(
            ValueType.decimal(38, 9), new BigDecimal("12345678901234567890123456789.100000000")),
        arguments(ValueType.STRING, "\"\\\n\0\u001b é 😀 \ud800"),
        arguments(ValueType.of(Kind.DATE), LocalDate.of(1, 1, 1)),
        arguments(ValueType.of(Kind.TIME), LocalTime.of(23, 59, 59, 999_000_000)),
        arguments(ValueType.of(Kind.TIMESTAMP), LocalDateTime.of(2026, 1, 2, 3, 4, 0, 1)),
        arguments(ValueType.INSTANT, Instant.ofEpochSecond(-1, 1)),
        arguments(
            ValueType.map(ValueType.INT, ValueType.row(List.of("a"), List.of(ValueType.STRING))),
            Map.of(7, List.of(""))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("values")
  void aValueComesBackExactly(ValueType type, @Nullable Object value) throws IOException {
    Answer answer = Answers.of(1_000, 1, type, value);
    write(answer, "shop");
    read(1);

    assertThat(read.get(0).rows().get(0).request().of(answer.view().request()))
        .containsExactly(value);
  }

  @Test
  void aRecordHasTheDocumentedFields() {
    write(Answers.ofText(1, 1), "shop");

    assertThat(new String(log.get(0), UTF_8).replace('"', '\''))
        .isEqualTo(
            "{'format':1,'id':'0','part':0,'namespace':'shop','pipeline':'main','view':'echo',"
                + "'now':'1970-01-01T00:00:01Z','answered_at':'1970-01-01T00:00:01.005Z',"
                + "'fingerprint':'f1','models':{'ranker.onnx':'c0ffee'},'input_fingerprints':{},"
                + "'rows':[{'request':{'x':'x'},'outputs':{'y':'x'}}],'inputs':[],'last':true}");
  }

  @Test
  void aLargeRequestIsSplitAndPutTogetherAroundOtherRecords() {
    write(Answers.ofText(1_000, 1_500), "shop");
    assertThat(log).hasSizeGreaterThan(10).allMatch(record -> record.length < 300_000);
    write(Answers.ofText(1, 1), "shop");
    log.add(3, log.remove(log.size() - 1));

    assertThat(read(9)).isEqualTo(new LogSample.Counts(2, 0, 0, 0));
    assertThat(read).map(request -> request.rows().size()).containsExactly(1, 1_000);
  }

  @Test
  void damagedForeignAndRecentRecordsAreOnlyCounted() {
    write(Answers.ofText(1_000, 300), "shop");
    log.remove(1);
    write(Answers.ofText(1, 1), "other");
    write(Answers.of(9_000, 1, ValueType.INT, 1), "shop");
    write(Answers.ofText(1, 1), "shop");
    String whole = new String(log.get(log.size() - 1), UTF_8);
    log.add(null);
    Stream.of(
            "",
            "null",
            "[1]",
            "{}",
            whole.substring(0, 250),
            whole.replace("\"format\":1", "\"format\":2"),
            whole.replace("{\"x\":\"x\"}", "7"),
            whole.replace("\"inputs\":[]", "\"inputs\":[null]"),
            whole.replace("01.005Z", "soon"))
        .forEach(text -> log.add(text.getBytes(UTF_8)));

    assertThat(read(99)).isEqualTo(new LogSample.Counts(5, 1, 1, 11));
    assertThat(read).hasSize(1);
  }

  @Test
  void aSampleIsSpreadOverTheLog() {
    for (int now = 1; now <= 100; now++) {
      write(Answers.of(now, 1, ValueType.INT, 1), "shop");
    }
    read(4);

    assertThat(read)
        .map(request -> request.now().toEpochMilli())
        .containsExactly(25L, 50L, 75L, 100L);
  }

  private void write(Answer answer, String namespace) {
    log.addAll(RecordWriter.write(answer, namespace, "" + log.size(), answer.now() + 5));
  }

  private LogSample.Counts read(int limit) {
    return LogSample.read(
        log::forEach,
        new LogSample.Selection("shop", "main", "echo", 0, 10_000, 5_000, limit),
        read::add);
  }
}
