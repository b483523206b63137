package dev.footfall.traffic;

import java.util.SplittableRandom;

/**
 * Simulates the users of a shop, and decides which user does what next. A fixed number of sessions
 * are open at once, and each event continues one of them. A user's eagerness to buy never changes,
 * and neither do a product's category and price.
 */
final class Shoppers {
  private static final int PRODUCTS = 50_000;
  private static final int CATEGORIES = 200;
  private static final int SESSION_EVENTS = 8;
  private static final double SAME_CATEGORY = 0.6;
  private static final double BUY = 0.02;
  private static final double CART = 0.06;
  private static final double FAV = 0.03;

  /** One step of a session. */
  record Action(int user, String type, int product, int category, long cents) {}

  private final SplittableRandom random;
  private final Zipf users;
  private final Zipf products = new Zipf(PRODUCTS);
  private final Zipf productsOfCategory = new Zipf(PRODUCTS / CATEGORIES);

  /** The user of each session, or 0 if the session has ended. */
  private final int[] sessionUsers;

  private final int[] sessionProducts;

  Shoppers(SplittableRandom random, int users, int openSessions) {
    this.random = random;
    this.users = new Zipf(users);
    this.sessionUsers = new int[openSessions];
    this.sessionProducts = new int[openSessions];
  }

  Action next() {
    int session = random.nextInt(sessionUsers.length);
    boolean starts = sessionUsers[session] == 0;
    int user = starts ? users.draw(random) : sessionUsers[session];
    String type = type(user);
    int product = sessionProducts[session];
    if (starts || type.equals("pv")) {
      product =
          starts || random.nextDouble() > SAME_CATEGORY
              ? products.draw(random)
              : productInSameCategory(product);
    }
    sessionUsers[session] = random.nextInt(SESSION_EVENTS) == 0 ? 0 : user;
    sessionProducts[session] = product;
    long cents = 199 + 100 * (long) (300 * StrictMath.pow(trait(-product), 3));
    return new Action(user, type, product, category(product), cents);
  }

  private String type(int user) {
    double eagerness = 0.1 + 1.8 * trait(user);
    double draw = random.nextDouble();
    if (draw < BUY * eagerness) {
      return "buy";
    } else if (draw < (BUY + CART) * eagerness) {
      return "cart";
    }
    return draw < (BUY + CART) * eagerness + FAV ? "fav" : "pv";
  }

  private int productInSameCategory(int product) {
    return (productsOfCategory.draw(random) - 1) * CATEGORIES + category(product);
  }

  private static int category(int product) {
    return (product - 1) % CATEGORIES + 1;
  }

  /**
   * Maps an id to a fixed number from 0 to 1. Multiplying by the golden ratio spreads the numbers
   * evenly, even among the few most active ids.
   */
  private static double trait(int id) {
    return ((id * 0x9E3779B97F4A7C15L) >>> 11) * 0x1.0p-53;
  }
}
