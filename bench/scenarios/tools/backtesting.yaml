backtest_automation: [{ config: { triggers: [{ trigger: state, entity_id: $light }] } }, run_count]
