"""Ordinary English about ordinary documents, checked by the reader alone."""

# ruff: noqa: E501 (a document keeps its lines)

import pytest
from tooldefer.runtime.checking import check_claims
from tooldefer.runtime.checking.decision import decide
from tooldefer.runtime.models import Reply
from tooldefer.source import Call, canonical_json
from tooldefer.validators.v1 import V1

PLAIN = "Ticket sales were $400 million in 2021 and $500 million in 2022."
FERRY = """Harbour Ferries Ltd
Takings by source (in thousands)

| | 2022 | 2021 | 2020 |
|---|---|---|---|
| Passenger tickets | $1,500 | $1,200 | $1,000 |
| Freight | 300 | 400 | 320 |
| Food and drink | 200 | 160 | 80 |
| Total takings | $2,000 | $1,760 | $1,400 |
"""
FILING = """Item 2. Management's Discussion and Analysis
We make and service industrial pumps.
Results of Operations
Net revenue increased by $3.0 million, or 25%, to $15.0 million for the three months ended June 30, 2023, from $12.0 million for the three months ended June 30, 2022. The increase was primarily due to higher volumes.
Research and development expenses were $2.2 million and $2.0 million for the three months ended June 30, 2023 and 2022, respectively. General and administrative expenses for the six months ended June 30, 2023 were $4,500,000, compared to $5,000,000 for the same period in 2022.
Interest expense was $0.6 million for the three months ended June 30, 2023, compared with $0.8 million in the prior-year period.
As of June 30, 2023 and December 31, 2022, we had cash and cash equivalents of $9.0 million and $12.0 million, respectively.
During the six months ended June 30, 2023, net cash used in operating activities was $3.3 million. During the six months ended June 30, 2022, net cash used in operating activities was $3.0 million.
Our net loss for the three months ended June 30, 2023 was $1.5 million, as compared to a net loss of $1.2 million for the three months ended June 30, 2022.
"""
SPLIT = """The following table presents our revenue by segment (in thousands):
| Three Months Ended June 30, | | Six Months Ended June 30, |
| 2023 | | 2022 | | 2023 | | 2022 |
| Pumps | $ | 900 | | | $ | 750 | | | $ | 1,650 | | | $ | 1,500 | |
| Valves | 300 | | | 250 | | | 550 | | | 500 | |
| Returns | (40 | ) | | (50 | ) | | (90 | ) | | (80 | ) |
| Total revenue | $ | 1,160 | | | $ | 950 | | | $ | 2,110 | | | $ | 1,920 | |
"""
BRITISH = "Turnover for 2019 was £15.0m (2018: £12.0m). Staff costs were £6.0m (2018: £7.5m)."
CLUBS = """2009 county cup
| club | town | coach | wins | crowd |
|---|---|---|---|---|
| rovers | ashby | ann lee | 5 | 1200 |
| wanderers | north ashby | bo chan | 3 | 800 |
| athletic | ashby | bo chan | 5 | 3100 |
| albion | colne | ann lee | 1 | 450 |
"""
TRIP = "Hotel: 300 USD\nTrain: 200 EUR\nMeals: 100 GBP\n1 EUR = 1.10 USD; 1 GBP = 1.25 USD"
STATEMENT = """CONSOLIDATED STATEMENTS OF OPERATIONS
(in thousands, except per share data)
| | Year Ended December 31, |
| | 2023 | | 2022 | | $ Change | | % Change |
| Revenue: | | | | | | | |
| Product | $ | 8,000 | | $ | 6,400 | | $ | 1,600 | | 25 | % |
| Service | 2,000 | | 1,600 | | 400 | | 25 | % |
| Total revenue | 10,000 | | 8,000 | | 2,000 | | 25 | % |
| Cost of revenue: | | | | | | | |
| Product | 3,000 | | 2,500 | | 500 | | 20 | % |
| Service | 1,000 | | 500 | | 500 | | 100 | % |
| Total cost of revenue | 4,000 | | 3,000 | | 1,000 | | 33 | % |
| Gross profit | 6,000 | | 5,000 | | 1,000 | | 20 | % |
| Sales and marketing | 1,100 | | 1,000 | | 100 | | 10 | % |
| Interest income, net | 50 | | 40 | | 10 | | 25 | % |
| Net income (loss) | $ | 900 | | $ | 600 | | $ | 300 | | 50 | % |
| Net income per share, basic | $ | 0.90 | | $ | 0.75 | | | | |
Total revenue increased $2.0 million, or 25%, for the year ended December 31, 2023 compared to 2022, driven by new customers. Sales and marketing expenses increased by $0.1 million, primarily due to headcount. We had 120 employees as of December 31, 2023, compared to 100 employees as of December 31, 2022. Our effective tax rate was 21.0% and 20.0% for 2023 and 2022, respectively."""
TOWERS = """List of tallest towers
| Rank | Name | City | Height (m) | Floors | Year |
|---|---|---|---|---|---|
| 1 | Aster Tower | Leeds | 210 | 50 | 2004 |
| 2 | Birch House | York | 180 | 44 | 1998 |
| 3 | Cedar Point | Leeds | 150 | 44 | 2011 |
| 4 | Dale Plaza | Hull | 120 | 30 | 2004 |"""
MEDALS = """| Nation | Gold | Silver | Bronze | Total |
|---|---|---|---|---|
| Kenya | 4 | 2 | 1 | 7 |
| Chile | 2 | 0 | 3 | 5 |
| Peru | 2 | 6 | 4 | 12 |
| Total | 8 | 8 | 8 | 24 |"""
QUARTERLY = """Liquidity and Capital Resources
As of March 31, 2024, the Company had working capital of $2,500,000, compared to working capital of $2,000,000 as of December 31, 2023.
For the three months ended March 31, 2024, we had a net income of $330,000, which consists of interest income of $550,000, offset by operating costs of $220,000.
For the three months ended March 31, 2023, we had a net income of $300,000, which consists of interest income of $500,000, offset by operating costs of $200,000.
Depreciation expense for the years ended December 31, 2023 and 2022 was $1,200 and $1,000, respectively.
Selling expenses decreased by $40,000, or 10%, from $400,000 for the year ended December 31, 2022 to $360,000 for the year ended December 31, 2023.
Rent expense totaled approximately $150,000 in fiscal 2023 and approximately $120,000 in fiscal 2022.
The Company recognized stock-based compensation expense of $0.9 million and $0.6 million during the nine months ended September 30, 2023 and 2022, respectively.
Advertising costs, which are expensed as incurred, amounted to $75,000 for 2023 and $50,000 for 2022.
Gross profit was $6.0 million, or 40% of revenue, in 2023, compared with $5.0 million, or 42% of revenue, in 2022.
Revenue for 2023 increased to $15.0 million from $12.0 million in 2022."""
NOTES = """Note 5. Inventories
Inventories consisted of the following:
| | September 30, 2023 | December 31, 2022 |
|---|---|---|
| | (Unaudited) | |
| Raw materials | $ 1,200 | $ 1,000 |
| Work-in-process | 300 | 400 |
| Finished goods | 500 | 600 |
| Less: reserve | (100) | (80) |
| Inventories, net | $ 1,900 | $ 1,920 |

Future minimum lease payments are as follows (in thousands):
| Year ending December 31, | Amount |
|---|---|
| 2024 | $ 100 |
| 2025 | 110 |
| 2026 | 90 |
| Thereafter | 200 |
| Total lease payments | 500 |"""
VISITS = """Patient activity (visits)

| | 2022 | 2021 |
|---|---|---|
| Outpatient clinics: | | |
| Audiology | 600 | 500 |
| Antenatal | 900 | 700 |
| Total outpatient clinics | 1,500 | 1,200 |
| Urgent care: | | |
| Minor injuries | 300 | 400 |
| Other | 200 | 400 |
| Total urgent care | 500 | 800 |
| Total | 2,000 | 2,000 |
"""
ROUNDED = """Revenue by class ($ in thousands)

| | 2015 | 2014 |
|---|---|---|
| Homes | 13,487 | 11,518 |
| Street and highway lighting | 90,957 | 35,745 |

Street lighting revenue was $91.0 million in 2015, compared with $35.7 million in 2014.
"""
POLLS = """| place | equipment | leaflets |
|---|---|---|
| ash hall | scanners | 457 |
| elm hall | hand counting | 450 |
| oak hall | hand counting | 156 |
"""
LAYOUTS = [
    "item,2021,2022\nRent,400,500\nPower,90,80",
    "item;2021;2022\r\nRent;400;500\r\nPower;90;80\r\n",
    "\t2022\t2021\nRent\t500\t400\nPower\t80\t90",
    "          2021    2022\nRent       400     500\nPower       90      80",
    "Item | FY21 | FY22\n--- | --- | ---\n**Rent** | 400 | 500\nPower | 90 | 80",
    "| Year | Rent | Power |\n|---|---|---|\n| 2021 | 400 | 90 |\n| 2022 | 500 | 80 |",
    "Item,Year,Amount\nRent,2021,400\nPower,2021,90\nRent,2022,500\nPower,2022,80",
    '[{"year": 2021, "rent": 400, "power": 90}, {"year": 2022, "rent": 500, "power": 80}]',
    '{"2021": {"rent": 400, "power": 90}, "2022": {"rent": 500, "power": 80}}',
    '{"rent": {"2021": 400, "2022": 500}, "power": {"2021": 90, "2022": 80}}',
    "2021\n- Rent: 400\n- Power: 90\n\n2022\n- Rent: 500\n- Power: 80",
    "Rent 2021: 400\nRent 2022: 500\nPower 2021: 90\nPower 2022: 80",
    "In 2021, rent was 400 and power was 90. In 2022, rent was 500 and power was 80.",
    "Rent rose from 400 in 2021 to 500 in 2022, while power fell from 90 to 80.",
    "Rent was 400 in 2021. It was 500 in 2022.",
    "Rent was 500 in 2022, up from 400 a year earlier.",
    "Rent and power were 400 and 90 in 2021. Rent and power were 500 and 80 in 2022.",
    "The club paid 400 in rent in 2021 and 500 in 2022.",
    "\ufeff| | 2021 | 2022 |\r\n|---|---|---|\r\n| RENT | 400 | 500 |\r\n| POWER | 90 | 80 |",
]

DECIDED = [
    (ROUNDED, "Street lighting revenue rose by 154.46% from 2014 to 2015.", "1"),
    (VISITS, "Audiology was 30% of total visits in 2022.", "1"),
    (
        QUARTERLY,
        "The company's working capital increased by 25% from December 31, 2023 to March 31, 2024.",
        "1",
    ),
    (
        QUARTERLY,
        "Net income for the three months ended March 31, 2024 increased by 10% compared to the same period in 2023.",
        "1",
    ),
    (QUARTERLY, "The percentage increase in operating costs from Q1 2023 to Q1 2024 is 10%.", "1"),
    (
        QUARTERLY,
        "Interest income increased 10% in the first quarter of 2024 over the first quarter of 2023.",
        "1",
    ),
    (QUARTERLY, "The percentage change in depreciation expense from 2022 to 2023 is 20%.", "1"),
    (
        QUARTERLY,
        "Selling expenses decreased by 10.00% from the fiscal year ended December 31, 2022 to the fiscal year ended December 31, 2023.",
        "1",
    ),
    (QUARTERLY, "Rent expense was 25% higher in fiscal 2023 than in fiscal 2022.", "1"),
    (
        QUARTERLY,
        "Stock-based compensation expense increased by 50% for the nine months ended September 30, 2023, compared to the corresponding period in the previous year.",
        "1",
    ),
    (QUARTERLY, "Advertising costs increased by 50% from 2022 to 2023.", "1"),
    (QUARTERLY, "The total advertising costs for 2022 and 2023 combined are $125,000.", "1"),
    (QUARTERLY, "Gross profit grew 20% in 2023.", "1"),
    (QUARTERLY, "Revenue grew 25% in 2023.", "1"),
    (QUARTERLY, "Gross profit was 40% of revenue in 2023.", "1"),
    (QUARTERLY, "The sum of rent expense and advertising costs in 2023 was $225,000.", "1"),
    (
        QUARTERLY,
        "Operating costs accounted for 40% of interest income for the three months ended March 31, 2024.",
        "1",
    ),
    (QUARTERLY, "Zenith Corp.'s revenue increased by 25% between 2022 and 2023.", "1"),
    (QUARTERLY, "The rate of increase in revenue from 2022 to 2023 is calculated to be 25%.", "1"),
    (QUARTERLY, "The revenue increase from 2022 to 2023, expressed as a percentage, is 25%.", "1"),
    (QUARTERLY, "Based on the financial data provided, revenue increased by 25% in 2023.", "1"),
    (NOTES, "Raw materials increased by 20% from December 31, 2022 to September 30, 2023.", "1"),
    (
        NOTES,
        "Net inventories decreased by approximately 1.04% between December 31, 2022, and September 30, 2023.",
        "1",
    ),
    (NOTES, "Finished goods represented 26.3% of net inventories as of September 30, 2023.", "1"),
    (
        NOTES,
        "The total of raw materials, work-in-process and finished goods as of September 30, 2023 is $2,000.",
        "1",
    ),
    (
        NOTES,
        "The total future minimum lease payments for 2024 and 2025 amount to $210 thousand.",
        "1",
    ),
    (NOTES, "Lease payments in 2024 are 20% of total lease payments.", "1"),
    (NOTES, "The total lease payments from 2024 through 2026 are $300 thousand.", "1"),
    (NOTES, "Lease payments increase by 10% from 2024 to 2025.", "1"),
    (STATEMENT, "The company's total revenue increased by 25% from 2022 to 2023.", "1"),
    (STATEMENT, "Product revenue grew 25% in 2023.", "1"),
    (STATEMENT, "The cost of product revenue increased by 20.0% in 2023 compared with 2022.", "1"),
    (STATEMENT, "Cost of revenue rose 33.3% in 2023.", "1"),
    (
        STATEMENT,
        "The percentage increase in gross profit from the year ended December 31, 2022 to the year ended December 31, 2023 is approximately 20%.",
        "1",
    ),
    (STATEMENT, "Gross profit as a percentage of total revenue was 60% in 2023.", "1"),
    (STATEMENT, "Sales and marketing expenses were 11% of revenue in fiscal 2023.", "1"),
    (STATEMENT, "Net income increased by 50% year-over-year.", "1"),
    (STATEMENT, "Basic net income per share rose 20% in 2023.", "1"),
    (
        STATEMENT,
        "The number of employees increased by 20% from December 31, 2022 to December 31, 2023.",
        "1",
    ),
    (
        STATEMENT,
        "The company experienced a 25.00% growth in net interest income between fiscal years 2022 and 2023.",
        "1",
    ),
    (STATEMENT, "The total of product and service revenue for 2023 is $10,000 thousand.", "1"),
    (
        STATEMENT,
        "The combined total of sales and marketing and total cost of revenue in 2023 was $5,100 thousand.",
        "1",
    ),
    (STATEMENT, "Total revenue in 2023, when compared to 2022, shows an increase of 25%.", "1"),
    (
        STATEMENT,
        "Total revenue increased from $8,000 thousand in 2022 to $10,000 thousand in 2023, representing a 25% increase.",
        "1",
    ),
    (
        STATEMENT,
        "Total revenue increased from $8.0 million to $10.0 million, a growth of 25%.",
        "1",
    ),
    (
        STATEMENT,
        "Given revenue of $10.0 million in 2023 and $8.0 million in 2022, the percentage increase in revenue is 25%.",
        "1",
    ),
    (STATEMENT, "The year-over-year revenue growth rate for 2023 is 25.0%.", "1"),
    (STATEMENT, "The proportion of service revenue to total revenue in 2023 is 20%.", "1"),
    (STATEMENT, "Service revenue contributed 20% to total revenue in 2023.", "1"),
    (TOWERS, "Two towers are in Leeds.", "1"),
    (TOWERS, "2 of the towers have 44 floors.", "1"),
    (TOWERS, "There are 2 towers with a year of 2004.", "1"),
    (TOWERS, "Two towers have a year after 2000.", "0"),
    (TOWERS, "The towers in Leeds have a combined height of 360 m.", "1"),
    (TOWERS, "The towers in Leeds have 94 floors in total.", "1"),
    (TOWERS, "Aster Tower has 25% more floors than Birch House.", "0"),
    (TOWERS, "One tower is in York or Hull.", "0"),
    (MEDALS, "Two nations have 2 gold.", "1"),
    (MEDALS, "Kenya has 50% of the total gold.", "1"),
    (MEDALS, "Kenya and Chile have 6 gold together.", "1"),
    (MEDALS, "There are 3 nations.", "1"),
    (PLAIN, "Ticket sales climbed 25% in 2022.", "1"),
    (PLAIN, "Ticket sales were up 25 percent year over year.", "1"),
    (PLAIN, "Ticket sales grew by twenty-five per cent between 2021 and 2022.", "1"),
    (PLAIN, "Ticket sales rose 25% to $500 million in 2022.", "1"),
    (PLAIN, "Ticket sales rose by $100 million, or 25%, in 2022.", "1"),
    (PLAIN, "Ticket sales rose by $100 million (25%).", "1"),
    (PLAIN, "2022 saw a 25% jump in ticket sales.", "1"),
    (PLAIN, "Ticket sales growth was 25% in 2022.", "1"),
    (PLAIN, "Ticket sales in 2022 were 25% higher than in 2021.", "1"),
    (PLAIN, "Ticket sales fell 25% in 2022.", "0"),
    (PLAIN, "Ticket sales rose by about 40% in 2022.", "0"),
    (PLAIN, "Did ticket sales rise 25% in 2022? Yes.", "1"),
    (PLAIN, "Ticket sales totalled $900 million over 2021 and 2022.", "1"),
    (PLAIN, "Ticket sales were $0.5 billion in 2022.", "1"),
    (FERRY, "Freight dropped 25% in 2022.", "1"),
    (FERRY, "Freight takings rose 25% in 2021.", "1"),
    (FERRY, "Harbour Ferries' total takings grew 13.6% from 2021 to 2022.", "1"),
    (FERRY, "Food and drink has risen by 150% from 2020 to 2022.", "1"),
    (FERRY, "Freight made up 15% of total takings in 2022.", "1"),
    (FERRY, "Freight accounted for 15% of takings in 2022.", "1"),
    (FERRY, "In 2022, 75% of takings came from passenger tickets.", "1"),
    (FERRY, "Freight's share of total takings was 15% in 2022.", "1"),
    (FERRY, "The freight to passenger tickets ratio was 20% in 2022.", "1"),
    (FERRY, "Freight was 50% higher than food and drink in 2022.", "1"),
    (FERRY, "Freight and food and drink together came to $500 thousand in 2022.", "1"),
    (FERRY, "Freight totalled 1,020 from 2020 to 2022.", "1"),
    (FERRY, "The total of freight and food and drink for 2021 and 2022 was 1,060.", "1"),
    (FERRY, "Freight exceeded $310 thousand in two years.", "1"),
    (FERRY, "Passenger tickets were $1.5 million in 2022.", "1"),
    (
        FILING,
        "Net revenue increased by approximately 25% for the three months ended June 30, 2023 compared to the same period in 2022.",
        "1",
    ),
    (
        FILING,
        "The percentage increase in net revenue from $12.0 million in the three months ended June 30, 2022, to $15.0 million in the three months ended June 30, 2023, is 25.0%.",
        "1",
    ),
    (
        FILING,
        "Acme Pumps Inc. experienced a 10% increase in research and development expenses from Q2 2022 to Q2 2023.",
        "1",
    ),
    (
        FILING,
        "The company's general and administrative expenses decreased by 12% in the first six months of 2023 compared to the first six months of 2022.",
        "0",
    ),
    (
        FILING,
        "The percentage change in interest expense for the three months ended June 30, 2023, compared to the three months ended June 30, 2022, is -25%.",
        "1",
    ),
    (
        FILING,
        "Cash and cash equivalents decreased by 25% from December 31, 2022, to June 30, 2023.",
        "1",
    ),
    (
        FILING,
        "The net cash used in operating activities increased by 10.00% from the six months ended June 30, 2022 to the six months ended June 30, 2023.",
        "1",
    ),
    (
        FILING,
        "The percentage increase in net loss from 2022 to 2023 for the three months ended June 30 is 25%.",
        "1",
    ),
    (FILING, "The growth rate of net revenue for the quarter ended June 30, 2023 was 25%.", "1"),
    (
        FILING,
        "Research and development expenses represented approximately 14.67% of net revenue for the three months ended June 30, 2023.",
        "1",
    ),
    (FILING, "R&D expenses rose 10% in the three months ended June 30, 2023.", "1"),
    (SPLIT, "Revenue from pumps rose 20% for the three months ended June 30, 2023.", "1"),
    (SPLIT, "Revenue of the valves segment rose 10% in the six months ended June 30, 2023.", "1"),
    (SPLIT, "Pumps were 78.2% of total revenue for the six months ended June 30, 2023.", "1"),
    ("£m\n| | 2019 |\n|---|---|\n| Capital | 9.3 |", "Capital was £9,300 thousand.", "1"),
    ("$'000\n| | 2019 |\n|---|---|\n| Capital | 930 |", "Capital was $0.93 million.", "1"),
    (
        "| | | Due | |\n| | 1 year | 2-5 years | Total |\n| Leases | 20 | 60 | 80 |",
        "Leases due in 2-5 years were 75% of total leases.",
        "1",
    ),
    (
        "| Month | Trips |\n|---|---|\n| 2021-01-01 | 40 |\n| 2021-02-01 | 50 |",
        "Trips rose 25% from January 2021 to February 2021.",
        "1",
    ),
    (BRITISH, "Turnover grew 25% in 2019.", "1"),
    (BRITISH, "Staff costs were 40% of turnover in 2019.", "1"),
    (BRITISH, "Staff costs were down 20%.", "1"),
    (CLUBS, "two clubs were coached by bo chan .", "1"),
    (CLUBS, "there were 4 clubs in the 2009 county cup .", "1"),
    (CLUBS, "three clubs had a crowd of more than 1000 .", "0"),
    (CLUBS, "among the clubs with 5 wins , 1 had ann lee as coach .", "1"),
    (CLUBS, "the total crowd of the clubs in ashby was 4300 .", "1"),
    (CLUBS, "rovers and albion had 6 wins in total .", "1"),
    (TRIP, "The hotel was the largest expense.", "1"),
    (TRIP, "In USD, the train was the smallest.", "0"),
    (TRIP, "The expenses total 645 USD.", "1"),
    (MEDALS, "Two nations won 2 gold medals.", "1"),
    ("Of the 40 stalls, 10 sell fish.", "25% of the stalls sell fish.", "1"),
    ("6 of the 24 ovens failed.", "25% of the ovens failed.", "1"),
    (
        "Mill A ground 120 tonnes and mill B ground 80 tonnes.",
        "Together they ground 200 tonnes.",
        "1",
    ),
    *[(layout, "Rent rose 25% in 2022.", "1") for layout in LAYOUTS],
]

# The call that a careless selector would make on each gives a verdict that is wrong or unfounded.
UNDECIDED = [
    (VISITS, "Total outpatient visits rose by 25% from 2021 to 2022."),
    (VISITS, "Audiology was 40% of total outpatient visits in 2022."),
    (
        FERRY,
        "Freight and food and drink added up to $500 thousand in 2022, and passenger tickets were $1,500 thousand.",
    ),
    (QUARTERLY, "Operating income increased 10% in Q1 2024."),
    (QUARTERLY, "Capital increased 25% from December 31, 2023 to March 31, 2024."),
    (QUARTERLY, "Interest costs rose 10% in Q1 2024."),
    (QUARTERLY, "Net interest income rose 10% in Q1 2024."),
    (NOTES, "Raw materials inventory rose 20% during the nine months ended September 30, 2023."),
    (
        NOTES,
        "The total of raw materials and finished goods as of September 30, 2023 is $1,700 thousand.",
    ),
    (STATEMENT, "Net loss increased by 50% in 2023."),
    (
        STATEMENT,
        "The combined total of sales and marketing and total cost of revenue in 2023 was $5.1 million.",
    ),
    (STATEMENT, "The effective tax rate increased by 1% in 2023."),
    (STATEMENT, "Product rose 25% in 2023."),
    (STATEMENT, "Revenue rose 25% in 2023, driven by new customers."),
    (STATEMENT, "Revenue per employee rose 25% in 2023."),
    (STATEMENT, "Revenue from new customers rose 25% in 2023."),
    (STATEMENT, "Marketing rose 10% in 2023."),
    (STATEMENT, "Sales rose 10% in 2023."),
    (STATEMENT, "Operating income rose 50% in 2023."),
    (STATEMENT, "Profit rose 20% in 2023."),
    (STATEMENT, "Consolidated operations rose 25% in 2023."),
    (STATEMENT, "The company grew 25% in 2023."),
    (STATEMENT, "The company's value rose 25% in 2023."),
    (TOWERS, "Two towers were built in 2004."),
    (TOWERS, "Two towers are in Paris."),
    (TOWERS, "Two towers are outside Leeds."),
    (TOWERS, "There are 4 cities."),
    (TOWERS, "The tallest 2 towers are in Leeds."),
    (TOWERS, "The top two towers are in Leeds."),
    (TOWERS, "Only the two towers in Leeds are tall."),
    (TOWERS, "The two towers in Leeds have 50 floors."),
    (MEDALS, "Kenya has 4 gold."),
    (MEDALS, "Kenya has a total of 7."),
    (MEDALS, "Chile has 2."),
    (MEDALS, "Peru is 3."),
    *[
        (PLAIN, claim)
        for claim in """
        Ticket sales haven't risen 25%.
        Ticket sales scarcely rose 25% in 2022.
        Nobody thinks ticket sales rose 25% in 2022.
        It is doubtful that ticket sales rose 25% in 2022.
        Ticket sales may rise 25% in 2022.
        Ticket sales are set to rise 25% in 2022.
        Ticket sales were to rise 25% in 2022.
        Ticket sales have to rise 25% in 2022.
        Ticket sales ought to have risen 25% in 2022.
        Had ticket sales risen 25% in 2022, all would be well.
        The company reported that it is false that ticket sales rose 25%.
        Did ticket sales rise 25% in 2022?
        Did ticket sales rise 25% in 2022? No.
        Ticket sales rose 20% or better.
        Ticket sales rose by well over 20%.
        Ticket sales rose by just under 26%.
        Ticket sales rose by a little over 20%.
        Ticket sales rose >20%.
        Ticket sales rose 20%+.
        Ticket sales rose 20 to 30%.
        Ticket sales rose 24% ± 2.
        Ticket sales rose by 20% and then 5%.
        Ticket sales rose 25% each quarter in 2022.
        Ticket sales rose 25% a month in 2022.
        Ticket sales rose 25% in March 2022.
        Ticket sales rose 25% in Q3 2022.
        Ticket sales rose 25% in the first half of 2022.
        Ticket sales rose 25% in 2021.
        Ticket sales rose 25% in 2023.
        Ticket sales rose 25% before 2022.
        Ticket sales rose 25% since 2022.
        Ticket sales rose 25% in both 2021 and 2022.
        Ticket sales rose 25% in real terms.
        Ticket sales rose 25% in Spain.
        Ticket sales rose 25% to a record.
        Ticket sales rose 25% to a record high.
        Ticket sales rose 25% to $400 million.
        Ticket sales rose 25% from $500 million.
        Ticket sales rose 25% to €500 million.
        Ticket sales rose 25% to $500 billion.
        Ticket sales rose 25% because of the weather.
        Ticket sales rose 25% and prices did too.
        Ticket sales rose 25% more than expected.
        Ticket sales rose 25% faster than in 2021.
        Ticket sales rose to 125% in 2022.
        Ticket sales growth rose 25% in 2022.
        Ticket sales growth slowed by 25% in 2022.
        The increase in ticket sales decreased 25%.
        Online ticket sales rose 25% in 2022.
        Ticket prices rose 25% in 2022.
        Ticket sales per head rose 25% in 2022.
        The number of tickets rose 25% in 2022.
        Globex's ticket sales rose 25% in 2022.
        Ticket sales cratered 25% in 2022.
        Ticket sales rose 25 points in 2022.
        Ticket sales rose 25 times in 2022.
        Ticket sales rose 25‰ in 2022.
        Ticket sales rose 25,0% in 2022.
        Ticket sales in 2021 were 20% lower than in 2022.
        Ticket sales in 2021 were 25% higher than in 2022.
        Compared with 2022, ticket sales were down 20% in 2021.
        Ticket sales rose by about 24% in 2022.
        Ticket sales totalled £900 million in 2021 and 2022.
        Ticket sales totalled $900 in 2021 and 2022.
        Ticket sales totalled $900 million in each of 2021 and 2022.
        Ticket sales averaged $450 million in 2021 and 2022.
        Ticket sales were nearly $0.51 billion in 2022.
        """.strip().split("\n        ")
    ],
    ("| | 2019 |\n|---|---|\n| Capital | 9.3 |", "Capital was $9.3 million."),
    (
        "Trips\n| | 2021 | 2022 |\n|---|---|---|\n| Leisure | 3 | 4 |\n| Total trips | 4 | 5 |",
        "Business trips rose 25% in 2022.",
    ),
    (FERRY, "Freight rose 25%."),
    (FERRY, "Freight and passenger tickets rose 25% in 2022."),
    (FERRY, "Takings other than freight rose 25% in 2022."),
    (FERRY, "Takings less freight rose 25% in 2022."),
    (FERRY, "Freight's share of takings fell 25% in 2022."),
    (FERRY, "Freight fell by 5% of total takings in 2022."),
    (FERRY, "Freight was up 15% of total takings in 2022."),
    (FERRY, "Food rose 25% in 2022."),
    (FERRY, "Freight made up 15% of total takings."),
    (FERRY, "Freight was 33% less than passenger tickets in 2022."),
    (FERRY, "Freight made up 15% of the increase in total takings in 2022."),
    (FILING, "Net revenue rose 25% in 2023."),
    (FILING, "Net revenue rose 25% in the six months ended June 30, 2023."),
    (FILING, "Net income rose 25% in the three months ended June 30, 2023."),
    (
        FILING,
        "Net cash provided by operating activities rose 10% in the six months ended June 30, 2023.",
    ),
    (FILING, "Pump volumes rose 25% in the three months ended June 30, 2023."),
    (FILING, "Expenses rose 10% in the three months ended June 30, 2023."),
    (SPLIT, "Revenue from pumps rose 20% in 2023."),
    (CLUBS, "two clubs were founded by bo chan ."),
    (CLUBS, "two clubs were not in ashby ."),
    (CLUBS, "there are 3 towns in the 2009 county cup ."),
    (CLUBS, "there were 4 clubs in the 2010 county cup ."),
    (CLUBS, "at least two clubs had 5 wins ."),
    (CLUBS, "two clubs had more wins than wanderers ."),
    (CLUBS, "two clubs had wins ."),
    (TRIP, "The train was the next largest expense."),
    (TRIP, "The hotel cost more than the train."),
    (TRIP, "The expenses total 645 GBP."),
    ("Deferred rent was 400 in 2021 and 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent arrears were 400 in 2021 and 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and is expected to be 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and was not 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and over 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and rose by 500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and 500 higher in 2022.", "Rent rose 25% in 2022."),
    ("Rent was $400 a week in 2021 and $500 a month in 2022.", "Rent rose 25% in 2022."),
    ("Rent was $400 in 2021 and €500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was US$400 in 2021 and A$500 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 4 lakh in 2021 and 5 crore in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 4 400 in 2021 and 5 100 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 400-450 in 2021 and 500-600 in 2022.", "Rent rose 25% in 2022."),
    ("Rent was 4.000,50 in 2021 and 5.000,90 in 2022.", "Rent rose 25% in 2022."),
    ("The pier was 400 feet in 2021 and 500 metres in 2022.", "The pier grew 25% in 2022."),
    ("The pier was 400 ells in 2021 and 500 rods in 2022.", "The pier grew 25% in 2022."),
    ("| | 2021 | 2022 budget |\n|---|---|---|\n| Rent | 400 | 500 |", "Rent rose 25% in 2022."),
    ("Rent was 400 in 2021 and 500 in 2022. Rent was 520 in 2022.", "Rent rose 25% in 2022."),
    ("Occupancy was 40% in 2021 and 50% in 2022.", "Occupancy rose 10% in 2022."),
    ("3 of the 8 ovens failed.", "37% of the ovens worked."),
    ("5 of the 8 ovens failed.", "63% of the ovens failed."),
]


@pytest.mark.parametrize(("grounding", "claim", "label"), DECIDED)
def test_a_claim_that_is_read_whole_gets_its_label(grounding, claim, label):
    [verdict] = check_claims(grounding, claim)
    assert verdict.label == label, verdict.detail


@pytest.mark.parametrize(("grounding", "claim"), UNDECIDED)
def test_a_claim_with_anything_unaccounted_for_is_left_undecided(grounding, claim):
    [verdict] = check_claims(grounding, claim)
    assert verdict.label is None, verdict.call


def test_a_verb_of_the_claim_is_not_taken_for_a_part_of_a_cell():
    [verdict] = check_claims(POLLS, "how many places handed out more than 400 leaflets? two")
    assert verdict.label != "0"


@pytest.mark.parametrize(("claimed", "reading"), [("154.46", "unread"), ("120.00", "confirmed")])
def test_rounded_figures_do_not_refute_what_the_exact_ones_support(claimed, reading):
    operands = {"operation": "percent_change", "old": "35.7", "new": "91.0"}
    call = Call("arithmetic_relation_v1", operands | {"claimed": claimed, "decimal_places": 2})
    claim = f"Street lighting revenue rose by {claimed}% from 2014 to 2015."
    assert decide(Reply(canonical_json(call)), ROUNDED, claim, V1).finding.outcome == reading
