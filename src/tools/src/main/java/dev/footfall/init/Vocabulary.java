package dev.footfall.init;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What the name of a field says about it. Each constant lists patterns for {@link #words}, the most
 * telling first.
 */
enum Vocabulary {
  USER(
      "user_?id",
      "(user|customer|cust)_?(id|uuid|key|no|nr|num|number)?|uid",
      "(.*_)?(user|customer|cust|login|member|account|client|buyer|shopper|visitor|player"
          + "|subscriber|person|actor|kunden?|benutzer|nutzer|cliente|usuario|utilisateur)"
          + "_?(id|uuid|key|no|nr|num|number|nummer|code)",
      "(id_)?(login|member|account|client|buyer|shopper|visitor|player|subscriber|actor|user|kunde"
          + "|benutzer|nutzer|cliente|usuario|utilisateur)|用户_?(id|编号)?",
      "(.*_)?(distinct|anonymous|anon|user_pseudo|device|cookie)_?id",
      "(.*_)?(user_?name|e_?mail)|(user_)?session(_?id)?"),
  TYPE(
      "event_?type",
      "event(_?(name|kind|action))?|(action|activity|behaviou?r|interaction)(_?(type|name))?",
      "((events?|batch)_)?(type|kind)|verb|typ|aktion|ereignis|tipo|行为(类型)?",
      ".*_(event(_?(type|name))?|action)|event_.*_type|(transaction|txn|operation)_?type"),
  TIME(
      "event_?(time|timestamp|ts|date_?time)|(occurred|happened)_at",
      "(timestamp|ts|time|date_?time|time_stamp)(_(ms|millis|us|micros|ns|nanos|utc))?",
      "(.*_)?(at|on|ts|dt|when|epoch|zeit|zeitpunkt|zeitstempel|fecha)"
          + "|.*(time|timestamp|tstamp|date|datum|时间)(_?(ms|millis|us|micros|ns|nanos|utc))?"),

  /** Times that belong to the user or to the future, and not to the event. */
  OTHER_TIME(".*(birth|born|sign_?up|regist|joined|expir|valid|first_|last_|due_|_since).*|dob"),
  EVENT_ID("event_?(id|uuid)", "(message|insert)_?id"),

  /** Names and codes, whose digits are not a quantity. */
  CODE(
      "(.*_)?(ids?|uid|uuid|guid|no|nr|key|code|sku|ean|gtin|isbn|zip|plz|postcode|phone|tel"
          + "|mobile|version|ref|ip|hash)|.*(user|item|product|order|visitor|session|category)id"
          + "|.*(nummer|_number)|id_.*|(.*_)?(user|customer|product|item|order|invoice|session)"),
  MONEY(
      "(.*_)?(amount|total|revenue|betrag|umsatz|importe|montant)(_(usd|eur|gbp))?",
      "(.*_)?(cost|spend|fee|tax|discount)(_(usd|eur|gbp))?",
      "(.*(price|preis)|(.*_)?(precio|prix))(_(usd|eur|gbp))?"),
  UNIT_PRICE("(.*_)?(unit_?)?price|(einzel)?preis"),
  QUANTITY("(.*_)?(quantity|qty|menge|anzahl)"),
  ITEM("(.*_)?((product|item|article|content|video|stock|artikel)_?(id|code|no|nr|nummer)|sku)"),

  /** Event types that are common enough to be no one's personal data. */
  PURCHASE("buy|purchased?|order|order_(completed|placed)|transaction"),
  INTEREST("pv|view|page_?view|product_viewed|click|cart|add_?to_?cart|search|fav");

  static final int LONGEST_NAME = 60;

  private static final Pattern WORD_START =
      Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll}{2})");

  @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
  private final List<Pattern> patterns;

  Vocabulary(String... patterns) {
    this.patterns = Stream.of(patterns).map(Pattern::compile).toList();
  }

  /** Returns how well the words fit: 0 is best, and the largest int means not at all. */
  int rank(String words) {
    return IntStream.range(0, patterns.size())
        .filter(i -> patterns.get(i).matcher(words).matches())
        .findFirst()
        .orElse(Integer.MAX_VALUE);
  }

  boolean fits(String words) {
    return rank(words) < Integer.MAX_VALUE;
  }

  boolean fits(Field field) {
    return fits(field.words());
  }

  /** Turns a name such as {@code CustomerID} or {@code customer.id} into {@code customer_id}. */
  static String words(String name) {
    String words =
        WORD_START
            .matcher(name)
            .replaceAll("_")
            .toLowerCase(Locale.ROOT)
            .replaceAll("([^\\p{L}\\p{M}\\p{Nd}]|[^\\x{0}-\\x{FFFF}])++", "_");
    return StringUtils.strip(StringUtils.right(words, LONGEST_NAME), "_");
  }
}
