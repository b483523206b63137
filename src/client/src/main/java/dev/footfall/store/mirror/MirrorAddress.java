package dev.footfall.store.mirror;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the mirror is. It holds no secret, so its text may be shown and stored.
 *
 * @param seeds the one server, or some of the nodes of a cluster
 */
public record MirrorAddress(boolean tls, List<Server> seeds, int database) {
  private static final int DEFAULT_PORT = 6379;
  private static final Pattern URL = Pattern.compile("(rediss?://)(.+?)(?:/(\\d{1,4})?)?");
  private static final Pattern SERVER =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?");

  public record Server(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  public MirrorAddress {
    seeds = List.copyOf(seeds);
  }

  /** No message repeats the text, because a mistaken one may hold a password. */
  public static MirrorAddress parse(String text) {
    if (text.contains("@")) {
      throw new IllegalArgumentException(
          "take the user and password out of the address, and set footfall.mirror.user and footfall.mirror.password");
    }
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw malformed();
    }
    String scheme = url.group(1);
    List<Server> seeds = new ArrayList<>();
    for (String seed : url.group(2).split(",", -1)) {
      Matcher server = SERVER.matcher(seed.strip().replaceFirst("^" + scheme, ""));
      if (!server.matches()) {
        throw malformed();
      }
      int port = server.group(3) == null ? DEFAULT_PORT : Integer.parseInt(server.group(3));
      if (port < 1 || port > 65_535) {
        throw malformed();
      }
      seeds.add(new Server(server.group(server.group(1) == null ? 2 : 1), port));
    }
    int database = url.group(3) == null ? 0 : Integer.parseInt(url.group(3));
    return new MirrorAddress(scheme.equals("rediss://"), seeds, database);
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "write redis://HOST:PORT, or rediss://HOST:PORT for TLS, with commas between the HOST:PORT of a cluster's nodes");
  }

  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://")
        + seeds.stream().map(Server::toString).collect(joining(","))
        + (database == 0 ? "" : "/" + database);
  }
}
