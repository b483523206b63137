package dev.footfall.feast;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.footfall.client.InputStatus;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Status;
import dev.footfall.event.Excerpt;
import dev.footfall.format.RequestTooLargeException;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.serving.Answer;
import dev.footfall.serving.AnswerJson;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Collects the columns that answer a {@link FeastRequest}, and writes them as Feast's server does:
 * first the keys, in the order of the request's entities, and then the features, view by view.
 */
public final class FeastAnswer {
  /** Feast's event time of a key, and of a row that was not found. */
  private static final SerializedString NO_TIME = time(Instant.EPOCH);

  /** One column. Each function takes the index of a row. */
  private record Result(
      ValueType type,
      IntFunction<@Nullable Object> value,
      IntFunction<Status> status,
      IntFunction<SerializedString> time) {}

  private final FeastRequest request;
  private final Map<String, List<ValueType>> keyTypes = new HashMap<>();
  private final Map<String, Result> features = new LinkedHashMap<>();

  public FeastAnswer(FeastRequest request) {
    this.request = request;
  }

  /**
   * Adds the features of a stored view.
   *
   * @param chosen the view with the features that the rows have
   * @param names what the request calls each of those
   */
  public void add(ViewSchema chosen, List<String> names, List<ProfileRow> rows) {
    chosen.keys().forEach(this::addKey);
    List<SerializedString> times =
        rows.stream().map(row -> row.asOf().map(FeastAnswer::time).orElse(NO_TIME)).toList();
    for (int i = 0; i < names.size(); i++) {
      Column feature = chosen.features().get(i);
      addFeature(
          chosen.name(),
          names.get(i),
          new Result(
              feature.type(),
              row -> rows.get(row).get(feature.name()),
              row -> rows.get(row).status(feature.name()),
              times::get));
    }
  }

  /**
   * Adds outputs of a request view. They are all as doubtful as the worst input of their row.
   *
   * @param names what the request calls each of the chosen outputs
   */
  public void add(
      List<Column> chosen, List<String> names, Answer answer, List<InputStatus> inputs) {
    List<Column> sent = answer.view().request();
    for (int cell = 0; cell < sent.size(); cell++) {
      Column column = sent.get(cell);
      if (answer.view().joinsOn(cell) && column.type().scalar()) {
        addKey(column);
      }
    }
    Status[] worst = new Status[request.rows()];
    Arrays.fill(worst, Status.PRESENT);
    for (InputStatus input : inputs) {
      for (int row : input.rows()) {
        boolean onlyStale = input.status() == Status.STALE && worst[row] != Status.INCOMPLETE;
        worst[row] = onlyStale ? Status.STALE : Status.INCOMPLETE;
      }
    }
    SerializedString now = time(Instant.ofEpochMilli(answer.now()));
    for (int i = 0; i < names.size(); i++) {
      int index = answer.view().columns().indexOf(chosen.get(i));
      addFeature(
          answer.view().name(),
          names.get(i),
          new Result(
              chosen.get(i).type(),
              row -> answer.rows().get(row)[index],
              row -> worst[row],
              row -> now));
    }
  }

  /**
   * Returns the body of the response.
   *
   * @throws RequestTooLargeException if it is too long
   */
  public byte[] toJson() throws IOException {
    List<String> names = new ArrayList<>();
    request.entities().fieldNames().forEachRemaining(names::add);
    names.retainAll(keyTypes.keySet());
    List<Result> results = new ArrayList<>(names.stream().map(this::echo).toList());
    names.addAll(features.keySet());
    results.addAll(features.values());

    ByteArrayBuilder bytes = new ByteArrayBuilder();
    try (JsonGenerator json = ValueJson.JSON.createGenerator(bytes)) {
      json.enable(JsonGenerator.Feature.USE_FAST_DOUBLE_WRITER);
      json.writeStartObject();
      json.writeObjectFieldStart("metadata");
      ValueJson.writeField(json, "feature_names", ValueType.array(ValueType.STRING), names);
      json.writeEndObject();
      json.writeArrayFieldStart("results");
      for (Result result : results) {
        write(json, result, bytes);
      }
      json.writeEndArray();
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void addKey(Column key) {
    keyTypes.computeIfAbsent(key.name(), unused -> new ArrayList<>()).add(key.type());
  }

  private void addFeature(String view, String feature, Result result) {
    String name = request.fullNames() ? view + "__" + feature : feature;
    if (features.put(name, result) != null) {
      throw new NameCollisionException(
          "Two views have a feature %s. Set full_feature_names, or ask for them separately."
              .formatted(Excerpt.quoted(name)));
    }
  }

  private Result echo(String name) {
    Column key = new Column(name, FeastTypes.ofKey(keyTypes.getOrDefault(name, List.of())));
    return new Result(
        key.type(), row -> request.echo(key, row), row -> Status.PRESENT, row -> NO_TIME);
  }

  /** This is the per-value path. */
  private void write(JsonGenerator json, Result result, ByteArrayBuilder written)
      throws IOException {
    FieldStatus[] statuses = new FieldStatus[request.rows()];
    json.writeStartObject();
    json.writeArrayFieldStart("values");
    for (int row = 0; row < statuses.length; row++) {
      Status status = result.status().apply(row);
      Object value = status == Status.UNREADABLE ? null : result.value().apply(row);
      statuses[row] = FieldStatus.of(status, result.type(), value);
      FeastValues.write(json, result.type(), value);
      if (written.size() > AnswerJson.MOST_CHARACTERS) {
        throw new RequestTooLargeException(
            "The answer would be longer than %d bytes. Ask for fewer keys or features."
                .formatted(AnswerJson.MOST_CHARACTERS));
      }
    }
    json.writeEndArray();
    json.writeArrayFieldStart("statuses");
    for (FieldStatus status : statuses) {
      json.writeString(status.json);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("event_timestamps");
    for (int row = 0; row < statuses.length; row++) {
      json.writeString(result.time().apply(row));
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static SerializedString time(Instant at) {
    return new SerializedString(at.toString());
  }
}
