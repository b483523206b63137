package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static java.util.stream.Collectors.joining;

import dev.footfall.window.RandomDefinitions.Spelling;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * An event table of a random shape, which can write its events both as records and as DuckDB's
 * rows.
 *
 * @param types by column, in the declared order. A column's name may end in a suffix.
 */
record RandomTable(String name, boolean csv, String suffix, Map<String, String> types) {
  static final Map<String, Spelling> COLLECTIONS =
      Map.of(
          "tags", new Spelling("ARRAY<STRING>", "TEXT[]"),
          "goods", new Spelling("ARRAY<ROW<item STRING, n INT>>", "STRUCT(item TEXT, n INT)[]"),
          "stock", new Spelling("MAP<STRING, INT>", "MAP(TEXT, INT)"));

  /** What events of different tables may have in common. */
  record Identity(String user, String id, long time) {}

  private static final Spelling NULL = new Spelling("null", "NULL");

  /** With {@code fractional}, the price is a DECIMAL and the score a DOUBLE. */
  static RandomTable of(String name, boolean fractional, Random random) {
    boolean csv = random.nextInt(4) == 0;
    String suffix = pick(List.of("", "", "_" + name), random);
    List<String> columns =
        new ArrayList<>(List.of("user_id STRING", "event_time TIMESTAMP_LTZ(3)"));
    columns.add("item" + suffix + " STRING");
    columns.add("n" + suffix + " " + pick(List.of("INT", "INT", "SMALLINT", "BIGINT"), random));
    List<String> prices = List.of("DECIMAL(12, 2)", "DECIMAL(9, 3)", "INT");
    columns.add("price" + suffix + " " + prices.get(random.nextInt(fractional ? 2 : 3)));
    List<String> scores = List.of("DOUBLE", "DECIMAL(8, 2)", "INT");
    columns.add("score" + suffix + " " + scores.get(random.nextInt(fractional ? 1 : 3)));
    for (String optional : List.of("event_type STRING", "event_id STRING")) {
      if (random.nextInt(3) > 0) {
        columns.add(optional);
      }
    }
    for (String collection : csv ? List.<String>of() : List.of("tags", "goods", "stock")) {
      columns.add(collection + " " + COLLECTIONS.get(collection).ours());
    }
    Collections.shuffle(columns, random);
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.split(" ", 2)[0], column.split(" ", 2)[1]));
    return new RandomTable(name, csv, suffix, types);
  }

  RandomTable named(String other) {
    return new RandomTable(other, csv, suffix, types);
  }

  boolean has(String column) {
    return types.containsKey(column);
  }

  Spelling declaration() {
    List<String> ours = new ArrayList<>();
    List<String> duck = new ArrayList<>();
    types.forEach(
        (column, type) -> {
          ours.add(column + " " + type);
          duck.add(
              column
                  + " "
                  + COLLECTIONS
                      .getOrDefault(column, Spelling.same(type.replace("_LTZ(3)", "TZ")))
                      .duck());
        });
    if (!has("event_type")) {
      duck.add("event_type TEXT DEFAULT '" + name + "'");
    }
    return new Spelling(
        "CREATE TABLE %s (%s) WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = '%s');\n"
            .formatted(name, String.join(", ", ours), csv ? "csv" : "json"),
        "CREATE TABLE %s (%s);".formatted(name, String.join(", ", duck)));
  }

  /** Returns an event as a record, and as a row of DuckDB's VALUES. */
  Spelling event(Identity identity, Random random) {
    List<String> ours = new ArrayList<>();
    List<String> duck = new ArrayList<>();
    for (String column : types.keySet()) {
      Spelling value = value(column, identity, random);
      ours.add(csv ? value.ours().replaceAll("\"|null", "") : "\"" + column + "\":" + value.ours());
      duck.add(value.duck());
    }
    String record = String.join(",", ours);
    return new Spelling(csv ? record : "{" + record + "}", "(" + String.join(", ", duck) + ")");
  }

  String insert(List<String> rows) {
    return "INSERT INTO %s (%s) VALUES %s"
        .formatted(name, String.join(", ", types.keySet()), String.join(", ", rows));
  }

  private Spelling value(String column, Identity identity, Random random) {
    return switch (column) {
      case "user_id" -> text(identity.user());
      case "event_id" -> text(identity.id());
      case "event_time" -> text(Instant.ofEpochMilli(identity.time()).toString());
      case "event_type" -> text(pick(List.of("pv", "buy"), random));
      case "tags" -> orNull(several("[]", "[]", i -> item(random), random), random);
      case "goods" -> orNull(several("[]", "[]", i -> good(random), random), random);
      case "stock" ->
          orNull(several("{}", "MAP {}", i -> entry("key" + i, whole(random)), random), random);
      default ->
          switch (types.get(column).split("\\(", -1)[0]) {
            case "STRING" -> item(random);
            case "DECIMAL" ->
                orNull(
                    Spelling.same(BigDecimal.valueOf(random.nextInt(9_000) - 1_000, 2).toString()),
                    random);
            case "DOUBLE" ->
                orNull(Spelling.same(Double.toString(random.nextInt(80_000) / 64.0 - 300)), random);
            default -> whole(random);
          };
    };
  }

  private static Spelling good(Random random) {
    Spelling item = entry("item", item(random));
    Spelling n = entry("n", whole(random));
    return new Spelling(
        "{" + item.ours() + "," + n.ours() + "}", "{" + item.duck() + "," + n.duck() + "}");
  }

  /** Returns up to three elements, each list within its empty form's brackets. */
  private static Spelling several(
      String ours, String duck, IntFunction<Spelling> element, Random random) {
    List<Spelling> elements = IntStream.range(0, random.nextInt(4)).mapToObj(element).toList();
    return new Spelling(
        new StringBuilder(ours)
            .insert(ours.length() - 1, elements.stream().map(Spelling::ours).collect(joining(",")))
            .toString(),
        new StringBuilder(duck)
            .insert(duck.length() - 1, elements.stream().map(Spelling::duck).collect(joining(",")))
            .toString());
  }

  private static Spelling entry(String key, Spelling value) {
    return new Spelling(
        text(key).ours() + ":" + value.ours(), text(key).duck() + ":" + value.duck());
  }

  private static Spelling item(Random random) {
    return orNull(text(pick(List.of("a", "ab", "é", "B"), random) + random.nextInt(4)), random);
  }

  private static Spelling whole(Random random) {
    return orNull(Spelling.same(Integer.toString(random.nextInt(14) - 4)), random);
  }

  private static Spelling text(String text) {
    return new Spelling("\"" + text + "\"", "'" + text + "'");
  }

  private static Spelling orNull(Spelling value, Random random) {
    return random.nextInt(10) == 0 ? NULL : value;
  }
}
