@NullMarked
package dev.footfall.eval;

import org.jspecify.annotations.NullMarked;
