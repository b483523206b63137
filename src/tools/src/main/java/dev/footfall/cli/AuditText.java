package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.footfall.batch.verify.Finding;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Formats the differences that {@code verify} finds, as text or JSON. */
final class AuditText {
  private static final int MAX_LISTED = 20;

  private AuditText() {}

  /** With {@code mirror}, the findings compare Redis with HBase. */
  static void print(Set<Finding> findings, boolean mirror, PrintWriter out) {
    Map<String, List<Finding>> byFeature =
        findings.stream()
            .collect(Collectors.groupingBy(AuditText::feature, TreeMap::new, Collectors.toList()));
    byFeature.forEach(
        (feature, found) -> {
          out.printf(
              "%s: %,d mismatched, %,d missing, %,d extra%n",
              mirror ? feature + " in the mirror" : feature,
              count(found, Finding.Kind.MISMATCHED),
              count(found, Finding.Kind.MISSING),
              count(found, Finding.Kind.EXTRA));
          found.stream()
              .limit(MAX_LISTED)
              .forEach(finding -> out.println("  " + describe(finding)));
          if (found.size() > MAX_LISTED) {
            out.printf("  and %,d more; --json lists them all%n", found.size() - MAX_LISTED);
          }
        });
  }

  static String json(Finding finding, boolean mirror) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("view", finding.view());
    finding.key().forEach(json.putArray("key")::add);
    json.put("qualifier", finding.view() == null ? null : finding.qualifier())
        .put("kind", kind(finding));
    if (mirror) {
      json.put("mirror", true);
    }
    return json.putRawValue("stored", new RawValue(finding.stored()))
        .putRawValue("expected", new RawValue(finding.expected()))
        .toString();
  }

  private static String feature(Finding finding) {
    return finding.view() == null ? "The index" : finding.view() + " " + finding.qualifier();
  }

  private static String describe(Finding finding) {
    String key = finding.key().stream().map(Listing::text).collect(joining(", "));
    if (finding.view() == null) {
      return key + ": " + kind(finding);
    }
    String is = finding.asOf() == Finding.NO_ROW ? "has no row" : "is " + finding.stored();
    return "%s: %s, should be %s".formatted(key, is, finding.expected());
  }

  private static String kind(Finding finding) {
    return finding.kind().name().toLowerCase(Locale.ROOT);
  }

  private static long count(List<Finding> findings, Finding.Kind kind) {
    return findings.stream().filter(finding -> finding.kind() == kind).count();
  }
}
