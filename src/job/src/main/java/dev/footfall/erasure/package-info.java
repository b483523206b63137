@NullMarked
package dev.footfall.erasure;

import org.jspecify.annotations.NullMarked;
