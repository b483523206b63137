package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.format.BadRequestException;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP endpoint.
 *
 * @param action must not block. It returns a {@link Reply.Deferred} for work that does.
 */
record Route(
    String method,
    String path,
    Scope scope,
    Set<String> parameters,
    Action action,
    ErrorFormat errors) {
  /** Ends a path whose last segment is a user id. */
  static final String USER = "{user}";

  /** Ends a path whose last segment is the name of a request view. */
  static final String VIEW = "{view}";

  static final ErrorFormat USUAL_ERRORS =
      (failure, status, message) -> {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("error", message);
        if (failure instanceof BadRequestException fault) {
          fault.row().ifPresent(row -> json.put("row", row));
          fault.column().ifPresent(column -> json.put("column", column));
        }
        return json;
      };

  interface Action {
    Reply answer(Call call) throws IOException;
  }

  /** Builds the body of a response that has an error status. */
  interface ErrorFormat {
    JsonNode body(Throwable failure, int status, @Nullable String message);
  }

  Route(String method, String path, Scope scope, Set<String> parameters, Action action) {
    this(method, path, scope, parameters, action, USUAL_ERRORS);
  }

  /** Returns the route with the errors of another protocol. */
  Route failingAs(ErrorFormat format) {
    return new Route(method, path, scope, parameters, action, format);
  }

  /** Returns the route with a scope that lets in more tokens. */
  Route revealing(Scope only) {
    return new Route(method, path, only, parameters, action, errors);
  }

  String prefix() {
    return path.replace(USER, "").replace(VIEW, "");
  }

  boolean matches(String requested) {
    return (path.endsWith(USER) || path.endsWith(VIEW))
        ? requested.startsWith(prefix()) && requested.indexOf('/', prefix().length()) < 0
        : requested.equals(path);
  }
}
