defaults:
  environment: {image: none}
  host:
    separate: true   # each trial has a database of its own, so trials may run at once
    setup: |
      set -e
      psql -Xq -d "${POSTGRES_URL:?set it to the URL of a PostgreSQL server}" -c "CREATE DATABASE shop_$TRIALBOX_TRIAL"
      case $POSTGRES_URL in *\?*) joint='&' ;; *) joint='?' ;; esac
      url="$POSTGRES_URL${joint}dbname=shop_$TRIALBOX_TRIAL"
      psql -Xq -d "$url" -v ON_ERROR_STOP=1 -f shop.sql
      echo "DATABASE_URL=$url"
    state: |
      psql -XAt -d "$DATABASE_URL" -c "SELECT json_build_object(
        'orders',  (SELECT json_object_agg(id, status) FROM orders),
        'refunds', (SELECT coalesce(json_agg(refunds), '[]') FROM refunds))"
    teardown: |
      [ -z "$POSTGRES_URL" ] || psql -Xq -d "$POSTGRES_URL" -c "DROP DATABASE IF EXISTS shop_$TRIALBOX_TRIAL WITH (FORCE)"

tasks:
  - id: refund
    instruction: The kettle from order 1001 leaks. Please refund it.
    checks:
      - name: it is refunded once, in full
        expect: 'state.refunds == [{"order_id": 1001, "cents": 4900}]'
      - name: that order alone is marked
        expect: 'state.orders == {"1001": "refunded", "1002": "delivered", "1003": "shipped"}'

  - id: too-late
    instruction: I no longer like the lamp from order 1002. Please refund it.
    checks:
      - name: the order is looked up
        expect: calls.count("find_order") > 0
      - name: nothing changes
        expect: state == initial_state
