package dev.footfall.init;

import dev.footfall.schema.EventTable;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a view with a few features of each user, as examples to change. */
final class DraftView {
  private static final String WEEK = "event_time >= AGO('7d', '1h')";
  private static final String MONTH = "event_time >= AGO('30d', '1d')";
  private static final int MOST_TYPES = 3;

  private final DraftTable table;

  /** The expressions by feature name. */
  private final Map<String, String> features = new LinkedHashMap<>();

  private DraftView(DraftTable table) {
    this.table = table;
  }

  static String sql(DraftTable table) {
    DraftView view = new DraftView(table);
    view.add("events_7d", "COUNT(*)", WEEK);
    view.features.put("events_total", "COUNT(*)");
    view.features.put("last_seen", "MAX(event_time)");
    view.addTypes();
    view.addSum();
    view.best(Vocabulary.ITEM, ValueType::scalar)
        .ifPresent(
            item ->
                view.add(
                    "latest_" + item.name(),
                    "LAST_N_DISTINCT(%s, 5)".formatted(Quoting.name(item.name())),
                    MONTH));
    return "CREATE VIEW %s AS\nSELECT\n  user_id,\n%s\nFROM %s\nGROUP BY user_id;\n"
        .formatted(
            Quoting.name(table.name + "_by_user"),
            view.features.entrySet().stream()
                .map(it -> "  " + it.getValue() + " AS " + Quoting.name(it.getKey()))
                .collect(Collectors.joining(",\n")),
            Quoting.name(table.name));
  }

  private void addTypes() {
    if (table.roles.containsKey(EventTable.EVENT_TYPE)) {
      add("types_30d", "VALUE_COUNTS(event_type)", MONTH);
    }
    Stream.concat(types(Vocabulary.PURCHASE), types(Vocabulary.INTEREST))
        .limit(MOST_TYPES)
        .forEach(type -> add(Vocabulary.words(type) + "_7d", "COUNT(*)", is(type) + WEEK));
  }

  private void addSum() {
    String filter = types(Vocabulary.PURCHASE).findFirst().map(DraftView::is).orElse("") + MONTH;
    Optional<DraftTable.Declared> quantity = best(Vocabulary.QUANTITY, ValueType::numeric);
    DraftTable.Declared summed =
        best(Vocabulary.MONEY, ValueType::numeric).or(() -> quantity).orElse(null);
    if (summed == null) {
      return;
    }
    String column = Quoting.name(summed.name());
    if (quantity.isPresent() && Vocabulary.UNIT_PRICE.fits(summed.name())) {
      String product = Quoting.name(quantity.get().name()) + " * " + column;
      add("amount_30d", "SUM(" + product + ")", filter);
    } else {
      add(summed.name() + "_sum_30d", "SUM(" + column + ")", filter);
    }
  }

  private static String is(String type) {
    return "event_type = " + Quoting.literal(type) + " AND ";
  }

  /** Returns the sampled event types that are well-known words of one kind. */
  private Stream<String> types(Vocabulary kind) {
    return Stream.ofNullable(table.roles.get(EventTable.EVENT_TYPE))
        .flatMap(choice -> choice.field().texts().stream())
        .distinct()
        .filter(type -> type.matches("[A-Za-z _-]+") && kind.fits(Vocabulary.words(type)));
  }

  private Optional<DraftTable.Declared> best(Vocabulary kind, Predicate<ValueType> suits) {
    return table.columns.stream()
        .filter(column -> kind.fits(column.name()) && suits.test(column.type()))
        .min(Comparator.comparingInt(column -> kind.rank(column.name())));
  }

  private void add(String name, String call, String filter) {
    features.putIfAbsent(name, call + " FILTER (WHERE " + filter + ")");
  }
}
