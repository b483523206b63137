package dev.footfall.init;

import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The event table of a draft: its columns and options, and what the user should check. */
final class DraftTable {
  /** More columns than anyone would read. JSON fields that are not declared are still stored. */
  private static final int MOST_COLUMNS = 200;

  private static final Set<String> SPECIAL =
      Set.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_TIME, EventTable.EVENT_ID);

  /** A physical column. */
  record Declared(String name, ValueType type, Field field, @Nullable String note) {}

  final String name;
  final List<Declared> columns = new ArrayList<>();
  final Map<String, Roles.Choice> roles;
  final List<String> notes = new ArrayList<>();

  private final Sample sample;
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Set<String> taken = new HashSet<>(SPECIAL);
  private @Nullable String computedType;

  DraftTable(String name, String topic, Sample sample, Hints hints) {
    this.name = name;
    this.sample = sample;
    options.put("connector", "footfall");
    options.put("topic", topic);
    options.put("format", sample.format);
    options.putAll(sample.options);
    List<Field> fields = withoutNullLiteral(Field.of(sample));
    Roles guesser = new Roles(sample, fields, hints);
    EventTime time = EventTime.of(guesser.time(), hints);
    // A row of totals or units would make numbers text, though it is rejected for its time anyway.
    if (sample.records.removeIf(record -> !time.isReadIn(record))) {
      fields = withoutNullLiteral(Field.of(sample));
    }
    roles = guesser.choose(fields);
    notes.addAll(sample.notes);
    notes.addAll(time.notes());
    if (time.reading().format() != null) {
      options.put(EventTable.TIME_FORMAT, time.reading().format());
    }
    boolean semicolons = ";".equals(options.get(CsvOptions.DELIMITER));
    NumberSyntax numbers = Spelling.numbers(fields, semicolons);
    if (numbers != NumberSyntax.UNSTATED) {
      options.put(EventTable.DECIMAL_SEPARATOR, numbers == NumberSyntax.COMMA ? "," : ".");
      notes.add("The decimal separator is a guess from the sampled numbers.");
    }
    allowAnonymous();
    ColumnTypes types =
        new ColumnTypes(sample, numbers, semicolons, time.reading().parser(), hints.zoneOrUtc());
    declarable(fields).forEach(field -> declare(field, types));
    if (!sample.isPositional()) {
      for (Declared column : columns) {
        nameSource(column, fields);
      }
    }
    if (!roles.containsKey(EventTable.EVENT_TYPE)) {
      notes.add(
          "No field looks like an event type, so the type is the table's name. --type names one.");
    }
  }

  private Field fieldOf(String column) {
    return Objects.requireNonNull(roles.get(column)).field();
  }

  private List<Field> withoutNullLiteral(List<Field> fields) {
    if (!sample.isCsv()) {
      return fields;
    } else if (!options.containsKey(EventTable.NULL_LITERAL)) {
      Spelling.nullLiteral(fields)
          .ifPresent(
              literal -> {
                options.put(EventTable.NULL_LITERAL, literal);
                notes.add("That " + literal + " means NULL, in every column, is a guess.");
              });
    }
    return fields.stream()
        .map(field -> field.without(options.get(EventTable.NULL_LITERAL)))
        .toList();
  }

  private void allowAnonymous() {
    long users =
        fieldOf(EventTable.USER_ID).texts().stream()
            .filter(text -> !text.equalsIgnoreCase("nan"))
            .count();
    if (users < sample.records.size()) {
      options.put(EventOptions.ANONYMOUS, "true");
      notes.add(
          ("%d of %d sampled events have no user. They count in no user's features; remove '%s'"
                  + " to reject them instead.")
              .formatted(
                  sample.records.size() - users, sample.records.size(), EventOptions.ANONYMOUS));
    }
  }

  /** Keeps the fields that have a role or the most values, in their order. */
  private List<Field> declarable(List<Field> fields) {
    if (fields.size() <= MOST_COLUMNS || sample.isPositional()) {
      return fields;
    }
    Set<String> kept =
        fields.stream()
            .sorted(
                Comparator.comparing((Field field) -> roleOf(field).isEmpty())
                    .thenComparingInt(field -> -field.values().size()))
            .limit(MOST_COLUMNS)
            .map(Field::source)
            .collect(Collectors.toSet());
    notes.add("Only %d of the %d fields are declared.".formatted(MOST_COLUMNS, fields.size()));
    return fields.stream().filter(field -> kept.contains(field.source())).toList();
  }

  private Optional<String> roleOf(Field field) {
    return roles.keySet().stream()
        .filter(role -> fieldOf(role).source().equals(field.source()))
        .findFirst();
  }

  private void declare(Field field, ColumnTypes types) {
    String role = roleOf(field).orElse("");
    ColumnTypes.Typed typed =
        switch (role) {
          case EventTable.EVENT_TIME -> new ColumnTypes.Typed(ValueType.INSTANT, null);
          case EventTable.EVENT_TYPE -> new ColumnTypes.Typed(ValueType.STRING, null);
          case EventTable.USER_ID, EventTable.EVENT_ID -> types.ofId(field);
          default -> types.of(field);
        };
    String column = role.isEmpty() ? freeName(field) : role;
    boolean mayBeEmpty = sample.records.isEmpty() || field.texts().size() < sample.records.size();
    if (role.equals(EventTable.EVENT_TYPE) && mayBeEmpty) {
      column = freeName(field);
      computedType = "COALESCE(NULLIF(TRIM(%s), ''), 'unknown')".formatted(Quoting.name(column));
      notes.add("A record with no event type gets the type 'unknown'.");
    }
    String note =
        Stream.of(
                role.isEmpty() ? null : Objects.requireNonNull(roles.get(role)).guess(),
                role.equals(EventTable.EVENT_ID) ? "A repeated id makes a duplicate." : null,
                typed.note())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    columns.add(new Declared(column, typed.type(), field, note.isEmpty() ? null : note));
  }

  /** A column finds its field whatever the letter case, unless case tells two fields apart. */
  private void nameSource(Declared column, List<Field> fields) {
    List<String> namesakes =
        fields.stream()
            .map(Field::source)
            .filter(
                source -> column.name().equalsIgnoreCase(StringUtils.substringBefore(source, ".")))
            .toList();
    if (!namesakes.equals(List.of(column.field().source()))) {
      options.put("fields." + column.name(), column.field().source());
    }
  }

  /** A field does not get a special column's name by chance, because that name has effects. */
  private String freeName(Field field) {
    String words = field.words().isEmpty() ? "column_" + (columns.size() + 1) : field.words();
    String wanted = SPECIAL.contains(words) ? "source_" + words : words;
    String free = wanted;
    for (int i = 2; !taken.add(free); i++) {
      free = wanted + "_" + i;
    }
    return free;
  }

  String sql() {
    int width =
        columns.stream().mapToInt(it -> Quoting.name(it.name()).length()).max().orElseThrow();
    List<String> lines = new ArrayList<>();
    for (Declared column : columns) {
      lines.add(
          (column.note() == null ? "" : Draft.comment("  ", column.note()))
              + "  "
              + StringUtils.rightPad(Quoting.name(column.name()), width)
              + " "
              + column.type());
    }
    if (computedType != null) {
      lines.add("  " + StringUtils.rightPad(EventTable.EVENT_TYPE, width) + " AS " + computedType);
    }
    return "CREATE TABLE %s (\n%s\n) WITH (\n%s\n);\n"
        .formatted(
            Quoting.name(name),
            String.join(",\n", lines),
            options.entrySet().stream()
                .map(
                    it ->
                        "  "
                            + Quoting.literal(it.getKey())
                            + " = "
                            + Quoting.literal(it.getValue()))
                .collect(Collectors.joining(",\n")));
  }
}
