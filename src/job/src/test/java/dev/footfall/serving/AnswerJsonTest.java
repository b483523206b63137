package dev.footfall.serving;

import static dev.footfall.client.Status.FILLING;
import static dev.footfall.client.Status.PRESENT;
import static dev.footfall.client.Status.STALE;
import static dev.footfall.client.Status.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.client.Status;
import dev.footfall.feature.RequestView;
import dev.footfall.format.RequestTooLargeException;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.serving.Answer.InputRow;
import dev.footfall.serving.Answer.Join;
import dev.footfall.value.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AnswerJsonTest {
  private static final RequestView.Input ITEMS =
      new RequestView.Input(
          "items",
          false,
          List.of(new Column("id", ValueType.STRING)),
          List.of(new Column("stat:a", ValueType.INT), new Column("stat:b", ValueType.INT)));
  private static final RequestView VIEW =
      new RequestView(
          "rank",
          "asked",
          List.of(),
          Set.of(),
          List.of(ITEMS),
          List.of(),
          List.of(output("score", ValueType.DOUBLE), output("name", ValueType.STRING)),
          Map.of("m.onnx", "hash"),
          "print");

  @Test
  void itListsTheRowsThatReadAnUnreliableValueUnlessAllDid() {
    Answer answer =
        answer(
            List.of(new Object[] {0.1, "x"}, new Object[2], new Object[] {1e21, "\033"}),
            List.of(stored("1", STALE, FILLING), stored("2", STALE, PRESENT)),
            List.of(join(0, "1"), join(1, "2"), join(2, "1")));

    assertThat(new AnswerJson(answer, InputStatuses.of(answer), List.of("old")).line(true))
        .isEqualTo(
            """
            {"types":{"score":"DOUBLE","name":"STRING"},\
            "rows":[{"score":0.1,"name":"x"},{"score":null,"name":null},{"score":1.0E21,"name":"\\u001B"}],\
            "meta":{"now":"1970-01-01T00:00:00.005Z","fingerprint":"print","models":{"m.onnx":"hash"},\
            "inputs":[{"input":"items","column":"stat:a","status":"stale"},\
            {"input":"items","column":"stat:b","status":"filling","rows":[0,2]}],"ignored":["old"]}}
            """);
  }

  @Test
  void aKeyWithNoRowIsReliable() {
    List<Object[]> rows = Collections.nCopies(1, new Object[2]);

    assertThat(
            InputStatuses.of(
                answer(rows, List.of(stored("1", UNKNOWN, Status.NULL)), List.of(join(0, "1")))))
        .isEmpty();
  }

  @Test
  void aLongValueInEveryRowIsRefused() {
    List<Object[]> rows = Collections.nCopies(1000, new Object[] {1.0, "x".repeat(5_000_000)});
    AnswerJson json = new AnswerJson(answer(rows, List.of(), List.of()), List.of(), List.of());

    assertThatThrownBy(() -> json.line(false)).isInstanceOf(RequestTooLargeException.class);
  }

  private static Answer answer(List<Object[]> rows, List<InputRow> inputs, List<Join> joins) {
    return new Answer("shop", VIEW, Map.of(), 5, rows, rows, inputs, joins);
  }

  private static InputRow stored(String key, Status... statuses) {
    return new InputRow(ITEMS, List.of(key), new Object[2], statuses, 0, 0);
  }

  private static Join join(int row, String key) {
    return new Join(row, ITEMS, List.of(key));
  }

  private static RequestView.Output output(String name, ValueType type) {
    return new RequestView.Output(name, new ColumnReference(0, type, name), name);
  }
}
