package dev.footfall.feast;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.SqlTypes;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.value.TypeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads stored views by the names that Feast uses. It is safe for use by many threads. */
public final class FeastViews {
  /** What follows from a view's types. It is kept until they change. */
  private record Known(SqlTypes types, List<Column> keys, FeastNames names) {}

  private final FootfallClient client;
  private final Map<String, Known> views = new ConcurrentHashMap<>();

  public FeastViews(FootfallClient client) {
    this.client = client;
  }

  /**
   * Adds a view's features to the answer. This is the per-request path.
   *
   * @param features their names for Feast, or none for all of them
   */
  public void read(
      String view,
      List<String> features,
      FeastRequest request,
      Deadline deadline,
      FeastAnswer answer) {
    Profiles all = client.profiles(view);
    Known known = known(view, all.within(deadline.left()).types());
    List<String> names = features.isEmpty() ? known.names().all() : features;
    ViewSchema chosen = new ViewSchema(view, known.keys(), known.names().find(names));
    List<ProfileRow> rows =
        all.select(chosen.features().stream().map(Column::name).toArray(String[]::new))
            .within(deadline.left())
            .getRows(request.keys(chosen));
    if (rows.isEmpty() || isPartOf(rows.get(0).types(), known.types())) {
      answer.add(chosen, names, rows);
    } else {
      // An upgrade changed the types between the two calls.
      read(view, features, request, deadline, answer);
    }
  }

  private Known known(String view, SqlTypes types) {
    Known known = views.get(view);
    if (known == null || !known.types().equals(types)) {
      List<Column> keys = new ArrayList<>();
      List<Column> features = new ArrayList<>();
      types
          .columns()
          .forEach(
              (name, type) ->
                  (types.key().contains(name) ? keys : features)
                      .add(new Column(name, TypeText.parse(type))));
      known = new Known(types, keys, new FeastNames(view, features));
      views.put(view, known);
    }
    return known;
  }

  private static boolean isPartOf(SqlTypes part, SqlTypes whole) {
    return part.key().equals(whole.key())
        && whole.columns().entrySet().containsAll(part.columns().entrySet());
  }
}
