package dev.footfall.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.UnknownViewException;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * What the bearer of one token may read.
 *
 * @param views the names of the views, or null for every view
 * @param events whether stored events and the rows of keyed tables may be read
 * @param statistics whether the gauges of every view's features may be read, and not only those of
 *     its own views
 */
record Grant(@Nullable List<String> views, boolean events, boolean statistics) {
  static final Grant EVERYTHING = new Grant(null, true, true);
  static final Grant NOTHING = new Grant(List.of(), false, false);

  /** Stands for every view, in the tokens file and in responses. */
  static final String ALL_VIEWS = "*";

  boolean isUnlimited() {
    return views == null && events;
  }

  boolean includes(String view) {
    return views == null || views.contains(view);
  }

  /** Throws unless a request with this scope, which names this view, is allowed. */
  void require(Scope scope, Optional<String> named) {
    boolean allowed =
        switch (scope) {
          case OPEN, ANY_TOKEN, VIEW, REQUEST_VIEW -> true;
          case EVENTS, VIEW_AND_EVENTS -> events;
          case EVERYTHING -> isUnlimited();
        };
    if (!allowed) {
      throw forbidden(
          scope == Scope.EVERYTHING
              ? "This route needs a token with no limits."
              : "This token may not read events or keyed rows, nor what is listed or counted from them.");
    } else if (scope == Scope.VIEW
        || scope == Scope.VIEW_AND_EVENTS
        || scope == Scope.REQUEST_VIEW) {
      view(named);
    }
  }

  /**
   * Returns the view to read, or empty for the store's default. A grant that lists its views has a
   * default by the same rule as the store, as if there were no others. The refusal of a view does
   * not tell whether it exists.
   */
  Optional<String> view(Optional<String> named) {
    if (views == null) {
      return named;
    } else if (views.isEmpty()) {
      throw forbidden("This token may not read any view.");
    }
    String view = named.orElse(views.size() == 1 ? views.get(0) : StoredCatalog.DEFAULT_VIEW);
    if (views.contains(view)) {
      return Optional.of(view);
    }
    String listed = String.join(", ", views);
    throw named.isPresent()
        ? forbidden("This token may read only these views: " + listed)
        : new FootfallException("Give the parameter 'view', with one of these: " + listed);
  }

  /** Returns the failure without the names of views that this grant leaves out. */
  Exception redact(Exception failure) {
    return failure instanceof UnknownViewException unknown
        ? unknown.listingOnly(this::includes)
        : failure;
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    if (views == null) {
      json.put("views", ALL_VIEWS);
    } else {
      views.forEach(json.putArray("views")::add);
    }
    return json.put("events", events).put("statistics", statistics);
  }

  private static HttpError forbidden(String message) {
    return new HttpError(HttpStatus.FORBIDDEN_403, message);
  }
}
