INSERT INTO published.packed.forecast VALUES ($forecast_from, $forecast_to, $forecaster);

INSERT INTO published.packed.offers SELECT offer, address_text(contract), base_rate FROM base_rates;

INSERT INTO published.packed.lists SELECT address_text(wallet), list, offers, probabilities FROM forecasts;
