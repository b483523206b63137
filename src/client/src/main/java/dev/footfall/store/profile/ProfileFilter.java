package dev.footfall.store.profile;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The condition of an export: comparisons of numeric features with numbers, joined by AND. NULL and
 * NaN meet no comparison.
 */
public final class ProfileFilter implements Predicate<Profile> {
  private static final Pattern TERM =
      Pattern.compile(
          "`?([^<>=!`]+?)`?\\s*(>=|<=|<>|!=|==?|<|>)\\s*([-+]?(?:\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40})(?:[eE][-+]?\\d{1,3})?)");

  private record Term(int feature, String qualifier, String operator, BigDecimal number) {
    boolean holds(@Nullable Object value) {
      if (value == null || Double.isNaN(((Number) value).doubleValue())) {
        return false;
      }
      int order = compare((Number) value);
      return switch (operator) {
        case "<" -> order < 0;
        case "<=" -> order <= 0;
        case ">" -> order > 0;
        case ">=" -> order >= 0;
        case "<>", "!=" -> order != 0;
        default -> order == 0;
      };
    }

    /** Compares the value as it is printed, so that 0.8 equals the double that prints as 0.8. */
    private int compare(Number value) {
      return Double.isInfinite(value.doubleValue())
          ? (int) Math.signum(value.doubleValue())
          : new BigDecimal(value.toString()).compareTo(number);
    }
  }

  private final List<Term> terms = new ArrayList<>();

  public ProfileFilter(ViewSchema view, String condition) {
    for (String text : condition.strip().split("(?i)\\s+AND\\s+", -1)) {
      Matcher term = TERM.matcher(text);
      if (!term.matches()) {
        throw new FootfallException(
            "Write a condition as in model:risk_score >= 0.8, with AND between several.");
      }
      Column feature = view.feature(term.group(1));
      if (!feature.type().numeric()) {
        throw new FootfallException(
            feature.name() + " is " + feature.type() + ", and a condition compares numbers.");
      }
      terms.add(
          new Term(
              view.features().indexOf(feature),
              feature.name(),
              term.group(2),
              new BigDecimal(term.group(3))));
    }
  }

  @Override
  public boolean test(Profile profile) {
    return terms.stream().allMatch(term -> term.holds(profile.values()[term.feature()]));
  }

  /**
   * Tests a row that may have damaged cells. A damaged cell meets every comparison, so that its row
   * is reported instead of being dropped silently.
   */
  public boolean mayHold(Found row) {
    return terms.stream()
        .allMatch(
            term ->
                row.unreadable().containsKey(term.qualifier())
                    || term.holds(row.profile().values()[term.feature()]));
  }

  /** Returns the qualifiers of the features that the condition compares. */
  public List<String> qualifiers() {
    return terms.stream().map(Term::qualifier).toList();
  }
}
